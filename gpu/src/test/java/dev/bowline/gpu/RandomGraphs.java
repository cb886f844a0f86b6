package dev.bowline.gpu;

import dev.bowline.gpu.internal.plan.RunRequest;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.Op;
import dev.bowline.gpu.op.Registry;
import dev.bowline.gpu.op.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Seeded graphs of grid ops, with branches that join, feedbacks and delays that feed each other, and several sinks. */
public final class RandomGraphs {
    /** Copies a grid, on the CPU only. */
    private static final Op ON_HOST = new Op() {
        @Override
        public Signature signature() {
            return Signature.of("onHost", "A copy.").input("in", Kind.GRID).output("out", Kind.GRID);
        }

        @Override
        public List<Shape> shapes(Call call) {
            return List.of(call.shape("in"));
        }

        @Override
        public void compute(Cpu cpu) {
            System.arraycopy(
                    cpu.input("in"), 0, cpu.output("out"), 0, cpu.shape("in").length());
        }
    };

    private final Random random;
    private final Graph graph = new Graph(Registry.standard().with(ON_HOST));
    private final List<Field> grids = new ArrayList<>();

    private RandomGraphs(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** A job of one tick. Only some seeds give a graph with a node that runs on the CPU alone. */
    public static Job job(long seed) {
        return new RandomGraphs(seed).job(seed % 3 == 0);
    }

    public static RunRequest request(Job job) {
        return job.request();
    }

    public static float[] cells(int count, long seed) {
        Random random = new Random(seed);
        float[] cells = new float[count];
        for (int i = 0; i < count; i++) {
            cells[i] = random.nextFloat();
        }
        return cells;
    }

    private Job job(boolean withHostOps) {
        int width = 1 + random.nextInt(40);
        int height = 1 + random.nextInt(20);
        grids.add(graph.grid(width, height, cells(width * height, random.nextLong())));
        grids.add(graph.points(random.doubles(50).toArray(), random.doubles(50).toArray())
                .splatDensity(width, height, 0.05));
        List<Field> memories = new ArrayList<>();
        for (int i = 4 + random.nextInt(16); i > 0; i--) {
            if (random.nextInt(5) == 0) {
                memories.add(random.nextBoolean() ? graph.feedback(any()) : graph.delay(any(), 1 + random.nextInt(3)));
                grids.add(memories.get(memories.size() - 1));
            } else {
                grids.add(
                        withHostOps && random.nextInt(4) == 0
                                ? graph.op1("onHost", Map.of("in", any()), Map.of())
                                : op());
            }
        }
        memories.forEach(memory -> memory.close(any()));
        return Job.of(grids.get(grids.size() - 1), any(), random.nextBoolean() ? any().statistics() : any().peak());
    }

    /** Each keeps values within bounds, so that no cycle overflows. */
    private Field op() {
        return switch (random.nextInt(9)) {
            case 0 -> any().gaussianBlur(1 + random.nextInt(4), 0);
            case 1 -> any().getisOrd(1 + random.nextInt(2), random.nextBoolean() ? Edge.CLIP : Edge.CLAMP);
            case 2 -> any().softThreshold(0.5, 2);
            case 3 -> any().addGrids(0.4, any(), -0.5);
            case 4 -> any().min(any());
            case 5 -> any().gradientMagnitude();
            case 6 -> any().laplacian().times(0.1);
            case 7 -> any().softThreshold(0, 1).times(any());
            default -> {
                Reagents next = new Reagents(
                                any().softThreshold(0, 1),
                                any().softThreshold(1, 1).times(0.25))
                        .reactionDiffusionStep(1 + random.nextInt(4), 0.06, 0.062, Edge.WRAP);
                grids.add(next.u());
                yield next.v();
            }
        };
    }

    private Field any() {
        return grids.get(Math.max(random.nextInt(grids.size()), random.nextInt(grids.size())));
    }
}
