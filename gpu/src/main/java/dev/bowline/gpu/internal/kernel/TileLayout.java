package dev.bowline.gpu.internal.kernel;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Pipeline;
import dev.bowline.gpu.internal.cell.Term;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a pipeline is laid over a device's work items.
 *
 * @param lanes the work items of a group, side by side
 * @param columns how many each takes
 * @param shared the rows whose first and last column each lane shows to its neighbours
 */
record TileLayout(Pipeline pipeline, int lanes, int columns, List<Term.Kept> shared) {
    /** What OpenCL promises. */
    private static final int LOCAL_BYTES = 32 << 10;

    private static final int LANES = 128;
    private static final int COLUMNS = 4;

    /** For the rows that a lane keeps. With more, fewer groups run at once. */
    private static final int REGISTERS = 96;

    /** For all of a lane's columns together. */
    private static final int INSTRUCTIONS = 1000;

    /** As many as an H100 or H200 runs at once, if each lane takes many registers; a narrow halo leaves room for twice that. */
    private static final int GROUPS = 528;

    static TileLayout of(Pipeline pipeline) {
        List<Term.Kept> shared = pipeline.statements().stream()
                .flatMap(statement -> statement.term() instanceof Term.Operation operation
                                && (operation.operator() == Operator.LEFT || operation.operator() == Operator.RIGHT)
                        ? operation.operands().stream()
                        : Stream.empty())
                .map(Term.Kept.class::cast)
                .distinct()
                .toList();
        int kept = pipeline.statements().stream()
                .mapToInt(statement ->
                        statement.history() * words(statement.term().dtype()))
                .sum();
        int columns = COLUMNS;
        while (columns > 1
                && (columns * kept > REGISTERS || columns * pipeline.code().size() > INSTRUCTIONS)) {
            columns /= 2;
        }
        int sharedBytes = shared.stream()
                .mapToInt(row -> 2 * Float.BYTES * words(row.dtype()))
                .sum();
        int lanes = LANES;
        while (lanes * sharedBytes >= LOCAL_BYTES) {
            lanes /= 2;
        }
        return new TileLayout(pipeline, lanes, columns, shared);
    }

    private static int words(DType dtype) {
        return dtype == DType.F32 ? 1 : 2;
    }

    /** From one lane's first column to the next one's. Columns are side by side only if they read each other. */
    int laneStride() {
        return shared.isEmpty() ? 1 : columns;
    }

    int columnStride() {
        return shared.isEmpty() ? lanes : 1;
    }

    int tileWidth() {
        return lanes * columns - 2 * pipeline.halo();
    }

    int tileHeight(Pipeline.Area area) {
        int halo = pipeline.halo();
        int tilesDown = Math.max(1, (halo > 2 ? GROUPS : 2 * GROUPS) / tilesAcross(area));
        int even = (area.height() + tilesDown - 1) / tilesDown;
        return halo == 0 ? 1 : Math.max(halo, even);
    }

    int tilesAcross(Pipeline.Area area) {
        return (area.width() + tileWidth() - 1) / tileWidth();
    }

    /** Where in local memory lane 0 shows its first or last column of a row. The other lanes follow. */
    int sharedAt(Term.Kept row, boolean last) {
        long before = shared.stream()
                .takeWhile(other -> !other.equals(row))
                .filter(other -> other.dtype() == row.dtype())
                .count();
        return 1 + (2 * (int) before + (last && columns > 1 ? 1 : 0)) * lanes;
    }

    /** With a spare at each end, for the outermost lanes to read. */
    int sharedLength(DType dtype) {
        int rows = (int) shared.stream().filter(row -> row.dtype() == dtype).count();
        return 2 + 2 * lanes * rows;
    }
}
