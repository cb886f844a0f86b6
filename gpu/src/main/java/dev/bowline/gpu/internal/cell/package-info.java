/**
 * Ops that give each cell from the cells at or near its place, written as expressions. Nothing here runs them.
 *
 * <pre>
 * CellOp ─► Program ─────────────► Pipeline ──────────► a generated kernel, or generated loops
 *           of one stage, or of    what to compute for
 *           several that are fused each row, and to keep
 * </pre>
 */
@NullMarked
package dev.bowline.gpu.internal.cell;

import org.jspecify.annotations.NullMarked;
