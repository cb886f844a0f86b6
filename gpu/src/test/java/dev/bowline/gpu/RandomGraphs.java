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
import java.util.function.UnaryOperator;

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
            boolean doubles = cpu.shape("in").hasDoubleCells();
            System.arraycopy(
                    doubles ? cpu.inputDoubles("in") : cpu.input("in"),
                    0,
                    doubles ? cpu.outputDoubles("out") : cpu.output("out"),
                    0,
                    cpu.shape("in").length());
        }

        @Override
        public boolean takesDoubleCells() {
            return true;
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

    /**
     * A loop of only those ops that can be fused, on grids that may span several tiles, for enough ticks to leap.
     *
     * @param unfused whether each node's value is to pass through an op that cannot be fused
     */
    public static Job simulation(long seed, boolean unfused) {
        return new RandomGraphs(seed)
                .simulation(field -> unfused ? field.graph().op1("onHost", Map.of("in", field), Map.of()) : field);
    }

    private Job simulation(UnaryOperator<Field> between) {
        int width = 1 + random.nextInt(random.nextBoolean() ? 12 : 1100);
        int height = 1 + random.nextInt(width > 12 ? 12 : 300);
        DType dtype = random.nextInt(4) == 0 ? DType.F64 : DType.F32;
        List<Field> memories = new ArrayList<>();
        for (int i = random.nextInt(2); i < 3; i++) {
            Field start = between.apply(graph.grid(width, height, cells(width * height, random.nextLong()))
                    .cast(dtype));
            grids.add(grids.isEmpty() ? start : graph.feedback(start));
            memories.addAll(grids.size() > 1 ? List.of(grids.get(grids.size() - 1)) : List.of());
        }
        for (int i = 2 + random.nextInt(5); i > 0; i--) {
            grids.add(between.apply(cellOp(between)));
        }
        Field last = grids.get(grids.size() - 1);
        memories.forEach(memory -> memory.close(memory.equals(memories.get(0)) ? last : any()));
        return Job.of(last, any()).steps(32 + random.nextInt(9)).from(new State());
    }

    /** Each keeps values from 0 to 1. */
    private Field cellOp(UnaryOperator<Field> between) {
        Field one = any();
        return switch (random.nextInt(12)) {
            case 0, 1, 2 ->
                one.addGrids(1, between.apply(one.laplacian(random.nextInt(4) == 0 ? Edge.WRAP : Edge.CLAMP)), 0.2);
            case 3 -> one.gradientMagnitude();
            case 4 -> one.times(any());
            case 5 -> one.invert();
            case 6 -> one.softThreshold(0.5, 3);
            case 7 -> one.formula("3.9 * a * (1 - a) * 0.5 + b / (2 + c)", any(), any());
            case 8 -> one.formula("a > b ? sqrt(a - b) : max(pow(abs(b), 1.5), log(1 + a))", any());
            case 9 -> between.apply(one.cast(DType.F32)).cast(one.shape().dtype());
            case 10 -> one.gaussianBlur(random.nextBoolean() ? 2 : 20, 0);
            default ->
                new Reagents(between.apply(one.formula("0.5 + a / 4")), between.apply(any().formula("0.1 + a / 8")))
                        .reactionDiffusionStep(
                                1 + random.nextInt(2), 0.06, 0.062, random.nextBoolean() ? Edge.WRAP : Edge.CLAMP)
                        .u();
        };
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
