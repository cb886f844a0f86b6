package dev.bowline.gpu.internal.loop;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Pipeline;
import dev.bowline.gpu.internal.cell.Program;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Cuts one pass of a program into tiles, and shares them among the cores. No result depends on where the cuts fall. */
public final class Tiles {
    /** Long enough that starting a loop costs little, and short enough that the rows stay in a core's own caches. */
    private static final int WIDTH_MAX = 4096;

    /** A cancellation waits for a tile. */
    private static final int HEIGHT_MAX = 256;

    /** How many cells times statements are worth waking a thread for. */
    private static final long WORK_PER_THREAD = 1 << 18;

    private final Program program;
    private final RowCode code;
    private final Pipeline.Area area;
    private final int tileWidth;
    private final int tileHeight;
    private final int across;
    private final int count;
    private final int threads;

    public Tiles(Program program, Shape shape) {
        this.program = program;
        this.code = RowCode.of(program.code());
        this.area = code.pipeline.areaOf(shape);
        int cores = (int) Math.min(
                ForkJoinPool.getCommonPoolParallelism() + 1,
                1 + (long) shape.length() * code.lines.size() / WORK_PER_THREAD);
        this.tileWidth = parts(area.width(), parts(area.width(), WIDTH_MAX));
        this.across = parts(area.width(), tileWidth);
        // A tile for each core, unless that would make them mostly halo.
        int even = parts(area.height(), parts(cores, across));
        this.tileHeight = Math.min(HEIGHT_MAX, Math.max(2 * code.pipeline.halo(), even));
        this.count = across * parts(area.height(), tileHeight);
        this.threads = Math.min(cores, count);
    }

    /** What the threads' rows take. */
    public long scratchBytes() {
        long bytesPerCell = code.rows.stream().mapToLong(DType::bytes).sum();
        return threads * bytesPerCell * (tileWidth + 2 * code.pipeline.halo());
    }

    /** Fills the output arrays, and says whether every check held. */
    public boolean run(List<Object> inputs, List<Object> outputs, Runnable checkCancelled) {
        AtomicInteger next = new AtomicInteger();
        return IntStream.range(0, threads)
                        .parallel()
                        .filter(thread -> {
                            Sweep sweep = new Sweep(code, program, area, tileWidth, inputs, outputs);
                            // Tiles of one row are taken several at a time, so that a thread reads on through memory.
                            int batch = Math.max(1, Math.min(count / threads, 64 / tileHeight));
                            for (int first = next.getAndAdd(batch); first < count; first = next.getAndAdd(batch)) {
                                checkCancelled.run();
                                for (int tile = first; tile < Math.min(count, first + batch); tile++) {
                                    int left = tile % across * tileWidth;
                                    int top = tile / across * tileHeight;
                                    sweep.run(
                                            left,
                                            top,
                                            Math.min(left + tileWidth, area.width()),
                                            Math.min(top + tileHeight, area.height()));
                                }
                            }
                            return sweep.foundFault();
                        })
                        .count()
                == 0;
    }

    private static int parts(int whole, int part) {
        return (whole + part - 1) / part;
    }
}
