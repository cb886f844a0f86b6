/** The read model: what is open comes from the machine's state, and what happened from the causes that its journal stores. */
@NullMarked
package dev.bowline.core.internal.read;

import org.jspecify.annotations.NullMarked;
