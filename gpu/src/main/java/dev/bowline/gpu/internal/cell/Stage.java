package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * A part of a node's work that fits in one pass. Think of a list that starts as the node's inputs, and to which each
 * stage adds its outputs. Those of the last stage are the node's.
 *
 * @param reads where in that list the program's inputs are, counting back from 1 for the last
 */
public record Stage(Program program, List<Integer> reads) {
    /** A stage that reads the last values of the list, which have these dtypes, and computes in the widest of them. */
    public static Stage of(List<DType> dtypes, BiFunction<ProgramBuilder, List<Expr>, List<Expr>> body) {
        ProgramBuilder program = new ProgramBuilder();
        DType widest = dtypes.contains(DType.F64) ? DType.F64 : DType.F32;
        List<Expr> inputs = IntStream.range(0, dtypes.size())
                .mapToObj(i -> program.input(i, dtypes.get(i)).as(widest))
                .toList();
        List<Integer> reads = IntStream.range(0, dtypes.size())
                .mapToObj(i -> dtypes.size() - i)
                .toList();
        return new Stage(program.build(body.apply(program, inputs)), reads);
    }
}
