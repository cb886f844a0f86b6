package dev.bowline.gpu.internal.loop;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.Pipeline;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.cell.Term;
import dev.bowline.gpu.internal.loop.RowCode.Line;
import java.util.Arrays;
import java.util.List;

/** One thread's rows, with which it sweeps down one tile after another. */
final class Sweep {
    private static final double[] NO_NUMBERS = {};

    private final RowCode code;
    private final Program program;
    private final int width;
    private final int height;
    private final int halo;
    private final List<Object> inputs;
    private final List<Object> outputs;
    private final Object[] rows;
    private final Object[] operands = new Object[LoopGenerator.TERM_SIZE_MAX];
    private final double[][] numbers;

    /** For each column of a tile, the sum of all checks so far. */
    private final float[] faults;

    Sweep(RowCode code, Program program, Pipeline.Area area, int tileWidth, List<Object> inputs, List<Object> outputs) {
        this.code = code;
        this.program = program;
        this.width = area.width();
        this.height = area.height();
        this.halo = code.pipeline.halo();
        this.inputs = inputs;
        this.outputs = outputs;
        int cells = tileWidth + 2 * halo;
        this.faults = new float[cells];
        this.rows = new Object[code.rows.size()];
        Arrays.setAll(rows, row -> code.rows.get(row) == DType.F32 ? new float[cells] : new double[cells]);
        this.numbers = new double[code.lines.size()][];
        for (int line = 0; line < numbers.length; line++) {
            int[] indices = code.lines.get(line).numbers();
            numbers[line] = new double[indices.length];
            Arrays.setAll(numbers[line], i -> program.numbers().get(indices[i]));
        }
    }

    void run(int left, int top, int right, int bottom) {
        int columns = right - left;
        for (int turn = top - halo; turn < bottom + halo; turn++) {
            for (int i = 0; i < numbers.length; i++) {
                Line line = code.lines.get(i);
                int lag = line.statement().lag();
                int y = turn - lag;
                // Each row of lag brings a statement one nearer to the results, so it needs one less of the halo.
                if (y >= top - halo + lag) {
                    Object target = renew(line);
                    compute(line, numbers[i], target, left - halo, y, columns + 2 * halo);
                    if (y >= top && y < bottom) {
                        deliver(line, target, y * width + left, columns);
                    }
                }
            }
        }
    }

    boolean foundFault() {
        for (float fault : faults) {
            if (fault != 0) {
                return true;
            }
        }
        return false;
    }

    /** Makes each of a value's rows a turn older, and gives the oldest to be the newest. */
    private Object renew(Line line) {
        Object oldest = rows[line.target() + line.statement().history()];
        for (int age = line.statement().history(); age > 0; age--) {
            rows[line.target() + age] = rows[line.target() + age - 1];
        }
        rows[line.target()] = oldest;
        return oldest;
    }

    private void compute(Line line, double[] constants, Object target, int x, int y, int cells) {
        if (line.loop() != null) {
            for (int i = 0; i < line.rows().length; i++) {
                operands[i] = rows[line.rows()[i]];
            }
            line.loop().run(target, operands, constants, 0, cells);
            return;
        }
        Term.Operation fetch = (Term.Operation) line.statement().term();
        switch (fetch.operator()) {
            case LEFT -> System.arraycopy(rows[line.rows()[0]], 0, target, 1, cells - 1);
            case RIGHT -> System.arraycopy(rows[line.rows()[0]], 1, target, 0, cells - 1);
            case INPUT -> load(inputs.get(fetch.index()), x, 0, fold(y, height), target, cells);
            case INPUT_ACROSS -> load(inputs.get(fetch.index()), x, (int) constants[0], fold(y, height), target, cells);
            case INPUT_DOWN ->
                load(
                        inputs.get(fetch.index()),
                        x,
                        0,
                        clamp(fold(y, height) + (int) constants[0], height),
                        target,
                        cells);
            case COLUMN -> {
                for (int i = 0; i < cells; i++) {
                    set(target, i, fold(x + i, width));
                }
            }
            default -> {
                for (int i = 0, row = fold(y, height); i < cells; i++) {
                    set(target, i, row);
                }
            }
        }
    }

    /** Copies in one piece the cells that are on the grid both before and after the shift, and the rest one by one. */
    private void load(Object input, int x, int shift, int y, Object target, int cells) {
        int from = Math.min(cells, Math.max(0, Math.max(-x, -x - shift)));
        int to = Math.max(from, Math.min(cells, Math.min(width - x, width - x - shift)));
        if (from < to) {
            System.arraycopy(input, y * width + x + shift + from, target, from, to - from);
        }
        for (int i = from > 0 ? 0 : to; i < cells; i = i + 1 == from ? to : i + 1) {
            int cell = y * width + clamp(fold(x + i, width) + shift, width);
            set(target, i, input instanceof float[] floats ? (double) floats[cell] : ((double[]) input)[cell]);
        }
    }

    private void deliver(Line line, Object row, int start, int columns) {
        for (int port : line.outputs()) {
            System.arraycopy(row, halo, outputs.get(port), start, columns);
        }
        if (line.isCheck()) {
            operands[0] = faults;
            operands[1] = row;
            RowCode.SUM.run(faults, operands, NO_NUMBERS, halo, halo + columns);
        }
    }

    private static void set(Object row, int index, double value) {
        if (row instanceof float[] floats) {
            floats[index] = (float) value;
        } else {
            ((double[]) row)[index] = value;
        }
    }

    /** The place on an axis of this size that stands for any other. */
    private int fold(int place, int size) {
        if (place >= 0 && place < size) {
            return place;
        }
        int phase = Math.floorMod(place, program.wraps() ? size : 2 * size);
        return Math.min(phase, 2 * size - 1 - phase);
    }

    private static int clamp(int place, int size) {
        return Math.min(Math.max(place, 0), size - 1);
    }
}
