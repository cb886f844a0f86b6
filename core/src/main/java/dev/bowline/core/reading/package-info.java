/** What can be asked of a machine: what it holds on a key, what waits, what it did, and why a tuple is there. */
@NullMarked
package dev.bowline.core.reading;

import org.jspecify.annotations.NullMarked;
