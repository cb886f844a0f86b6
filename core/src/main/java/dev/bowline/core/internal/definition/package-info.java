/** Definitions as records. Nothing outside this package, but a knot's own strategy, reads a definition's JSON. */
@NullMarked
package dev.bowline.core.internal.definition;

import org.jspecify.annotations.NullMarked;
