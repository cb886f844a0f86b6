package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one pass over memory computes for each cell. Immutable, and equal only to itself. */
public final class Program {
    /** A kernel takes each number as an argument, and OpenCL promises only 1,024 bytes of those. */
    public static final int NUMBERS_MAX = 96;

    /** Says how a cell breaks a rule, given the program's inputs and outputs there. */
    public interface Reason {
        String describe(List<Number> inputs, List<Number> outputs, String place);
    }

    private final Code code;
    private final List<Double> numbers;
    private final boolean wraps;
    private final List<Reason> reasons;
    private final int stencils;
    private final Set<Integer> shiftedInputs;
    private final Set<Number> arguments;

    Program(Code code, List<Double> numbers, boolean wraps, List<Reason> reasons) {
        this.code = code;
        this.numbers = numbers;
        this.wraps = wraps;
        this.reasons = reasons;
        this.stencils = code.stencils();
        this.arguments = code.instructions().stream()
                .filter(instruction -> instruction.operator() == Operator.NUMBER)
                .map(number -> argument(number.index(), number.dtype()))
                .collect(Collectors.toUnmodifiableSet());
        this.shiftedInputs = code.instructions().stream()
                .filter(instruction -> instruction.operator().isShiftedInput())
                .map(Code.Instruction::index)
                .collect(Collectors.toUnmodifiableSet());
    }

    public Code code() {
        return code;
    }

    public List<Double> numbers() {
        return numbers;
    }

    /** A number as a kernel takes it: a {@link Float} or a {@link Double}. */
    public Number argument(int index, DType dtype) {
        Double number = numbers.get(index);
        return dtype == DType.F32 ? (Number) number.floatValue() : (Number) number;
    }

    /** Each of its numbers as an {@link #argument}. */
    public Set<Number> arguments() {
        return arguments;
    }

    /** Whether the neighbour past an edge is the cell on the opposite side, and not the cell itself. */
    public boolean wraps() {
        return wraps;
    }

    /** One for each of the code's first checks. The rest only ask that a value is finite. */
    public List<Reason> reasons() {
        return reasons;
    }

    /** How many values are read by their neighbours. */
    public int stencils() {
        return stencils;
    }

    /** The inputs that are read from further away than a neighbour, and so must be in memory. */
    public Set<Integer> shiftedInputs() {
        return shiftedInputs;
    }

    /** The same program, with only the checks that values are finite. */
    public Program withoutRules() {
        if (reasons.isEmpty()) {
            return this;
        }
        ProgramBuilder builder = new ProgramBuilder();
        Code plain = new Code(code.instructions(), code.outputs(), List.of());
        return builder.build(builder.inline(new Program(plain, numbers, wraps, List.of()), builder::input));
    }

    /** The same program, but that it never fails, and gives the checks that have reasons as further outputs. */
    public Program revealingChecks() {
        List<Integer> outputs = Stream.concat(
                        code.outputs().stream(), code.checks().stream().limit(reasons.size()))
                .toList();
        return new Program(new Code(code.instructions(), outputs, List.of()), numbers, wraps, List.of());
    }
}
