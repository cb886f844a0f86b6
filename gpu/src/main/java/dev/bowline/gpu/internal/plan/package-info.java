/**
 * From a request to a plan, in plain values, each computed from the last and none touching a device.
 *
 * <pre>
 * RunRequest ─► Schedule ─► Fusion ───────► Planner ──────────► Slots ───────────► Barriers ─► Plan
 *               ancestors,  neighbours in   steps on registers, a buffer for each  where steps
 *               shapes      one pass        and transfers       register           conflict
 * </pre>
 */
@NullMarked
package dev.bowline.gpu.internal.plan;

import org.jspecify.annotations.NullMarked;
