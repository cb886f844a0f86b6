/** Everything that waits, in order of age, so that a page of it costs no more than its size. */
@NullMarked
package dev.bowline.core.internal.waiting;

import org.jspecify.annotations.NullMarked;
