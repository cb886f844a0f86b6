/** Converts between JSON values and users' own Java types, with nothing dropped and nothing guessed. */
@NullMarked
package dev.bowline.core.internal.binding;

import org.jspecify.annotations.NullMarked;
