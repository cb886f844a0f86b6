/** Values as files: NumPy arrays, pictures and animations. Drawing needs no display and no installed fonts. */
@NullMarked
package dev.bowline.gpu.io;

import org.jspecify.annotations.NullMarked;
