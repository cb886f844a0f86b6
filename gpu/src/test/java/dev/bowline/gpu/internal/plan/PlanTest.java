package dev.bowline.gpu.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.gpu.Job;
import dev.bowline.gpu.RandomGraphs;
import dev.bowline.gpu.State;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.graph.ShapedNode;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Recorder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The first four invariants, on random graphs and with no device. Each check is also shown a plan that breaks it. */
class PlanTest {
    private static final int TICKS = 4;

    private record Sample(int seed, Schedule schedule, Placement placement, Plan plan) {
        RunPhases steps() {
            return plan.steps();
        }

        Function<Register, Object> slots() {
            return plan.slots()::of;
        }
    }

    private static final List<Sample> SAMPLES =
            IntStream.range(0, 200).mapToObj(PlanTest::sample).toList();

    private static Sample sample(int seed) {
        Job job = seed % 10 == 9 || seed % 10 == 7 ? RandomGraphs.simulation(seed, false) : RandomGraphs.job(seed);
        Schedule schedule = new Schedule(RandomGraphs.request(
                seed % 5 == 0 ? job : job.steps(seed % 2 == 0 ? TICKS : 40).from(new State())));
        Random random = new Random(seed);
        Map<String, List<Launch>> kernels = new HashMap<>();
        Map<String, List<Stage>> stages = new HashMap<>();
        Map<Ref, Place> cached = new HashMap<>();
        for (Task task : schedule.tasks()) {
            boolean fellBack = seed % 7 == 0 && random.nextInt(4) == 0;
            if (task.node().op() instanceof CellOp op) {
                stages.put(task.id(), op.stages(new ShapedNode(task.node(), task.inputs())));
            }
            if (task.hasKernels() && !fellBack) {
                kernels.put(
                        task.id(),
                        stages.containsKey(task.id())
                                ? List.of()
                                : Recorder.record(task.node(), task.inputs(), task.outputs()));
            }
            if (seed % 4 == 0 && task.timeless() && task.computes() && random.nextInt(4) == 0) {
                task.node()
                        .outputs()
                        .forEach(ref -> cached.put(ref, kernels.containsKey(task.id()) ? Place.DEVICE : Place.HOST));
            }
        }
        Placement placement =
                new Placement(kernels, stages, Set.of(), true, Set.of(), cached, seed % 4 == 0 ? 10_000 : 0);
        return new Sample(seed, schedule, placement, Planner.plan(schedule, placement));
    }

    @Test
    void theSamplesHaveFusedPassesAndLeaps() {
        assertThat(SAMPLES)
                .filteredOn(sample -> sample.plan().fused().findAny().isPresent())
                .hasSizeGreaterThan(100);
        assertThat(SAMPLES)
                .filteredOn(sample -> !sample.steps().leap().isEmpty())
                .hasSizeGreaterThan(10);
    }

    @Test
    void noKernelWritesABufferThatItAlsoReadsUnderAnotherName() {
        for (Sample sample : SAMPLES) {
            assertThat(aliases(sample.steps(), sample.slots()))
                    .as("seed %d", sample.seed())
                    .isZero();
        }
        assertThat(aliases(SAMPLES.get(1).steps(), Register::bytes)).isPositive();
    }

    @Test
    void stepsBetweenTwoBarriersNeverConflict() {
        for (Sample sample : SAMPLES) {
            assertThat(conflicts(unroll(sample.steps()), sample.slots()))
                    .as("seed %d", sample.seed())
                    .isZero();
        }
    }

    @Test
    void everyBarrierWithinASectionIsNeeded() {
        int tried = 0;
        for (Sample sample : SAMPLES.subList(0, 40)) {
            for (List<Step> section :
                    List.of(sample.steps().setup(), sample.steps().tick())) {
                for (int i = 0; i < section.size() - 1; i++) {
                    if (section.get(i) instanceof Step.Barrier) {
                        List<Step> without = new ArrayList<>(section);
                        without.remove(i);
                        assertThat(conflicts(without, sample.slots()))
                                .as("seed %d", sample.seed())
                                .isPositive();
                        tried++;
                    }
                }
            }
        }
        assertThat(tried).isGreaterThan(400);
    }

    @Test
    void aBufferIsReusedOnlyAfterItsLastReader() {
        int reused = 0;
        for (Sample sample : SAMPLES) {
            assertThat(staleReads(unroll(sample.steps()), sample.slots()))
                    .as("seed %d", sample.seed())
                    .isZero();
            reused += (int) sample.steps().all().stream()
                            .flatMap(step -> step.writes().stream())
                            .distinct()
                            .count()
                    - sample.plan().slots().all().size();
        }
        assertThat(reused).isGreaterThan(SAMPLES.size());
        assertThat(staleReads(unroll(SAMPLES.get(1).steps()), register -> register.id() % 3))
                .isPositive();
    }

    @Test
    void onlySourcesAreUploadedAndOnlySinksDownloaded() {
        List<Sample> allOnDevice = SAMPLES.stream()
                .filter(sample -> sample.placement().cached().isEmpty())
                .filter(sample -> sample.plan().tasks().stream()
                        .filter(Task::computes)
                        .allMatch(task -> onDevice(sample, task.id())))
                .toList();
        assertThat(allOnDevice).hasSizeGreaterThan(80);
        for (Sample sample : allOnDevice) {
            RunRequest request = sample.schedule().request();
            Set<Ref> read = sample.plan().tasks().stream()
                    .flatMap(task -> sample.schedule().needs(task.node()).stream())
                    .collect(Collectors.toSet());
            List<Step> beforeSaving = sample.steps()
                    .all()
                    .subList(
                            0,
                            sample.steps().all().size()
                                    - sample.steps().finish().size());

            assertThat(transfers(sample.steps().all(), Place.DEVICE))
                    .as("seed %d", sample.seed())
                    .isEqualTo(read.stream()
                            .filter(ref -> request.inputs().containsKey(ref.node()))
                            .count());
            assertThat(transfers(beforeSaving, Place.HOST))
                    .as("seed %d", sample.seed())
                    .isEqualTo(request.sinks().stream()
                            .filter(ref -> !request.inputs().containsKey(ref.node()))
                            .count());
            assertThat(transfers(sample.steps().tick(), Place.HOST)
                            + transfers(sample.steps().tick(), Place.DEVICE))
                    .isZero();
        }
    }

    @Test
    void aNodeOnTheCpuIsABoundaryThatEachValueCrossesOnce() {
        long crossings = 0;
        for (Sample sample : SAMPLES) {
            List<Step> steps = sample.steps()
                    .all()
                    .subList(
                            0,
                            sample.steps().all().size()
                                    - sample.steps().finish().size());
            List<Register> moved = steps.stream()
                    .filter(step -> step instanceof Step.Move move
                            && move.from().place() != move.to().place())
                    .map(step -> step.reads().get(0))
                    .toList();
            assertThat(moved).as("seed %d", sample.seed()).doesNotHaveDuplicates();
            for (Step step : steps) {
                if (step instanceof Step.Compute || step instanceof Step.Dispatch) {
                    assertThat(step.reads()).allMatch(register -> register.onDevice() == step instanceof Step.Dispatch);
                }
            }
            crossings += transfers(sample.steps().tick(), Place.HOST);
        }
        assertThat(crossings).isPositive();
    }

    @Test
    void everyOutputOnTheDeviceIsChecked() {
        for (Sample sample : SAMPLES) {
            Set<Register> written = new HashSet<>();
            Set<Register> checked = new HashSet<>();
            for (Step step : sample.steps().all()) {
                if (step instanceof Step.Dispatch
                        && step.writes().contains(sample.plan().status())) {
                    // A pass checks what it writes, and any other kernel is followed by one that only checks.
                    checked.addAll(step.writes().size() > 1 ? step.writes() : step.reads());
                    checked.remove(sample.plan().status());
                }
                if (step instanceof Step.Dispatch) {
                    step.writes().stream()
                            .filter(register -> register.shape() != null)
                            .forEach(written::add);
                }
            }
            assertThat(checked).as("seed %d", sample.seed()).isEqualTo(written);
        }
    }

    private static boolean onDevice(Sample sample, String node) {
        return sample.placement().kernels().containsKey(node);
    }

    private static long transfers(List<Step> steps, Place to) {
        return steps.stream()
                .filter(step -> step instanceof Step.Move move
                        && move.to().place() == to
                        && move.from().place() != to)
                .count();
    }

    /** The steps of a whole run. */
    private static List<Step> unroll(RunPhases phases) {
        List<Step> steps = new ArrayList<>(phases.setup());
        for (int tick = 0; tick < TICKS; tick++) {
            for (Step step : phases.tick()) {
                if (!(step instanceof Step.Move move)
                        || tick < move.ticks()
                        || phases.turn().isEmpty()) {
                    steps.add(step);
                }
            }
            steps.addAll(tick % 2 == 1 ? phases.deliver() : List.of());
            steps.addAll(phases.turn());
            steps.addAll(tick % 2 == 0 ? phases.leap() : List.of());
            steps.addAll(tick == 0 ? phases.leap() : List.of());
        }
        steps.addAll(phases.finish());
        return steps;
    }

    private static long aliases(RunPhases phases, Function<Register, Object> slots) {
        return phases.all().stream()
                .filter(step -> step instanceof Step.Dispatch)
                .filter(step -> step.writes().stream()
                        .anyMatch(written -> Stream.concat(step.reads().stream(), step.writes().stream())
                                .anyMatch(other -> !other.equals(written)
                                        && slots.apply(other).equals(slots.apply(written)))))
                .count();
    }

    /** Pairs of steps with no barrier between them, of which one writes a buffer that the other touches. */
    private static int conflicts(List<Step> steps, Function<Register, Object> slots) {
        Map<Object, Object> buffers = new HashMap<>();
        Function<Register, Object> buffer = register -> buffers.computeIfAbsent(slots.apply(register), slot -> slot);
        Map<Object, Boolean> touched = new HashMap<>();
        int conflicts = 0;
        for (Step step : steps) {
            if (step instanceof Step.Barrier) {
                touched.clear();
            } else if (step instanceof Step.Rotate) {
                List<Object> held = step.reads().stream().map(buffer).toList();
                for (int i = 0; i < held.size(); i++) {
                    buffers.put(slots.apply(step.reads().get(i)), held.get((i + 1) % held.size()));
                }
            } else if (!(step instanceof Step.Borrow || step instanceof Step.Keep)) {
                List<Object> reads = step.reads().stream()
                        .filter(Register::onDevice)
                        .map(buffer)
                        .toList();
                List<Object> writes = step.writes().stream()
                        .filter(Register::onDevice)
                        .map(buffer)
                        .toList();
                conflicts += (int) reads.stream()
                        .filter(read -> touched.getOrDefault(read, false))
                        .count();
                conflicts += (int) writes.stream().filter(touched::containsKey).count();
                reads.forEach(read -> touched.putIfAbsent(read, false));
                writes.forEach(written -> touched.put(written, true));
            }
        }
        return conflicts;
    }

    /** Reads that find another register's value in their slot. */
    private static int staleReads(List<Step> steps, Function<Register, Object> slots) {
        Map<Object, Register> holders = new HashMap<>();
        int stale = 0;
        for (Step step : steps) {
            for (Register read : step.reads()) {
                Register holder = holders.get(slots.apply(read));
                boolean unfilledQueue = holder == null && step instanceof Step.Rotate;
                stale += read.equals(holder) || unfilledQueue ? 0 : 1;
            }
            step.writes().forEach(written -> holders.put(slots.apply(written), written));
        }
        return stale;
    }
}
