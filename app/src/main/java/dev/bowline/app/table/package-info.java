/** The options that {@code run} and {@code graph run} share. */
@NullMarked
package dev.bowline.app.table;

import org.jspecify.annotations.NullMarked;
