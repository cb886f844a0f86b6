/**
 * An index of a log, from which the studio answers without reading the log again.
 *
 * <p>The log is replayed once, through the same processor as the machine's. Each tuple leaves an {@code Entry}: its key,
 * type and direct causes. Each state of a clew, barrier, request or definition leaves a {@code Span}: the offsets between
 * which it held. The state at an offset is then the spans that contain it.
 */
@NullMarked
package dev.bowline.server.internal.index;

import org.jspecify.annotations.NullMarked;
