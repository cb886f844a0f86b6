/** The JSON Schema validator, with a bound on the time, stack and heap that any value can make it spend. */
@NullMarked
package dev.bowline.membrane.internal.schema;

import org.jspecify.annotations.NullMarked;
