package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The form of a program, without its numbers. Programs with equal code share their generated kernel and loops. A value
 * is named by the place of the instruction that gives it.
 *
 * @param instructions each after its operands
 * @param checks values of {@code f32} that are 0 where all is well, and else above 0 or NaN
 */
public record Code(List<Instruction> instructions, List<Integer> outputs, List<Integer> checks) {
    /** The index is that of an input or a number, and otherwise 0. */
    public record Instruction(Operator operator, DType dtype, List<Integer> operands, int index) {}

    public Instruction get(int value) {
        return instructions.get(value);
    }

    public int size() {
        return instructions.size();
    }

    /** These values and all that they are computed from, in order. */
    int[] neededFor(Stream<Integer> values) {
        BitSet needed = new BitSet();
        values.forEach(needed::set);
        for (int value = needed.length() - 1; value >= 0; value = needed.previousSetBit(value - 1)) {
            get(value).operands().forEach(needed::set);
        }
        return needed.stream().toArray();
    }

    /** How many values are read by their neighbours. */
    int stencils() {
        return (int) instructions.stream()
                .filter(instruction -> instruction.operator().isNeighbour())
                .map(Instruction::operands)
                .distinct()
                .count();
    }

    /** Whether a cell's place matters. If not, the cells can be taken as one long row. */
    boolean needsPlace() {
        return instructions.stream()
                .map(Instruction::operator)
                .anyMatch(op -> !op.isArithmetic() && op != Operator.INPUT && op != Operator.NUMBER);
    }
}
