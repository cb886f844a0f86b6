package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.util.List;

/** A tree of instructions that is computed in one go. */
public sealed interface Term {
    DType dtype();

    /** The program's number of this index. */
    record Constant(int index, DType dtype) implements Term {}

    /** The row that the statement for a value computed so many turns ago. */
    record Kept(int value, int age, DType dtype) implements Term {}

    /** The index is that of an input. */
    record Operation(Operator operator, DType dtype, List<Term> operands, int index) implements Term {}
}
