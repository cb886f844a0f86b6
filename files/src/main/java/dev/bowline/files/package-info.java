/** Reads and writes users' files for the command line and the server. Applications need none of it, and it may change. */
@NullMarked
package dev.bowline.files;

import org.jspecify.annotations.NullMarked;
