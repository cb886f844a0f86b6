/** The whole step of a machine: state and submissions in, a commit out. Replay is the same step, held to a log. */
@NullMarked
package dev.bowline.core.internal.step;

import org.jspecify.annotations.NullMarked;
