package dev.bowline.testkit;

import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.Receipt;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A machine under test. Each action returns when all that follows from it has happened. Each expectation takes the oldest
 * matching tuple that no other has taken; one that fails throws an {@link AssertionError} that says what the machine is
 * waiting for.
 */
public final class TestMachine {
    private static final int TAIL_TUPLES = 10;

    private final Supplier<Bench> benches;
    private final Function<Supplier<Machine>, Machine> aroundStart;
    private Bench bench;
    private Waits waits;

    /** Guarded by itself, since a stream appends to it. */
    private final List<Tuple> log = new ArrayList<>();

    private final BitSet expected = new BitSet();
    private MachineBuilder builder;
    private @Nullable String id;
    private @Nullable Machine machine;

    TestMachine(Supplier<Bench> benches, MachineBuilder builder, Function<Supplier<Machine>, Machine> aroundStart) {
        this.benches = benches;
        this.aroundStart = aroundStart;
        this.bench = benches.get();
        this.waits = bench.waits();
        this.builder = builder;
    }

    /** The machine itself, for the code under test. A restart replaces it. */
    public Machine machine() {
        if (machine == null) {
            throw new IllegalStateException("the machine is stopped; restart() starts it again");
        }
        return machine;
    }

    /** Emits one fact, whose data is a record, map or {@link JsonObject}. */
    public Receipt emit(@Nullable String key, String factType, Object data) {
        return emit(Emission.fact(key, factType, data));
    }

    /** Emits one submission. If it is refused, the test fails with the reason. */
    public Receipt emit(Emission... emissions) {
        return settled(machine().emit(emissions));
    }

    /** Answers the oldest open {@code via: caller} request that this bind or agent has made on the key. */
    public Receipt respond(@Nullable String key, String asker, @Nullable Object result) {
        bench.awaitRest();
        String uid = reading().unanswered().stream()
                .filter(open -> open.status() == Reading.Status.AWAITS_CALLER
                        && Objects.equals(open.key(), key)
                        && requestOf(open).asker().equals(asker))
                .findFirst()
                .orElseThrow(() -> waits.failure("no request of " + asker + " awaits a caller on key " + key))
                .uid();
        return settled(machine().respond(key, uid, result));
    }

    /** As {@link Machine#forget}: cancels the key's requests and drops its state. {@link #log} keeps its tuples. */
    public Receipt forget(String key) {
        return settled(machine().forget(key));
    }

    /** The next fact of this type on this key. */
    public Fact expectFact(@Nullable String key, String factType) {
        return expect(key, tuple -> tuple.isFact(factType), factType).fact();
    }

    /** The {@code result} of the next answer of this type on this key. */
    public <T> T expectResult(@Nullable String key, String factType, Class<T> resultType) {
        return expectFact(key, factType).result(resultType);
    }

    /** The understanding of this knot's next readiness on this key. */
    public JsonObject expectReady(@Nullable String key, String knotId) {
        return expect(key, readinessOf(knotId), "readiness of " + knotId)
                .payload()
                .path("understanding")
                .asObject();
    }

    /** Fails if, when nothing more can happen, there is such a fact that has not been expected. */
    public void expectNoFact(@Nullable String key, String factType) {
        expectNone(key, tuple -> tuple.isFact(factType), factType);
    }

    /** As {@link #expectNoFact}, for a knot's readiness. */
    public void expectNotReady(@Nullable String key, String knotId) {
        expectNone(key, readinessOf(knotId), "readiness of " + knotId);
    }

    /** Fails if any knot or barrier is half filled, a request is open or a deadline is running. */
    public void expectFinished() {
        bench.awaitRest();
        Reading now = reading();
        if (!Stream.of(now.clews(), now.barriers(), now.unanswered(), now.timers())
                .allMatch(List::isEmpty)) {
            throw waits.failure("expected the machine " + machine().id() + " to be finished");
        }
    }

    /** What the machine has done and is waiting for. */
    public Reading reading() {
        return waits.join(machine().explain());
    }

    /** All that it holds on one key. */
    public KeyState state(@Nullable String key) {
        return waits.join(machine().state(key));
    }

    /** Every tuple so far. */
    public List<Tuple> log() {
        synchronized (log) {
            return List.copyOf(log);
        }
    }

    /** Writes the log as JSONL, for a {@link RecordedLog}. */
    public void writeLog(Path file) throws IOException {
        waits.settle();
        Files.write(file, log().stream().map(Tuple::toString).toList());
    }

    /** Stops it as a crash would: what is durable stays, and requests in flight stay open. */
    public void stop() {
        waits.settle();
        halt();
        waits.settle();
    }

    /** Stops it if it is running, and recovers it from its journal. Open requests are sent again. */
    public void restart() {
        restart(builder);
    }

    /**
     * As {@link #restart()}, from another builder with the same id: with a changed programme, say. Later restarts use it too,
     * with its {@link MachineBuilder#retest} and its leave to drop state.
     */
    public void restart(MachineBuilder changed) {
        followKit();
        stop();
        Machine started = aroundStart.apply(() -> bench.start(changed));
        try {
            waits.join(started.started());
            if (id != null && !id.equals(started.id())) {
                throw new IllegalArgumentException("the machine " + id + " cannot restart as " + started.id());
            }
        } catch (AssertionError | IllegalArgumentException e) {
            waits.join(started.stop());
            throw e;
        }
        id = started.id();
        builder = changed;
        machine = started;
        bench.machines().add(this);
        started.tuples(log().size()).runForeach(this::append, started.system());
        waits.settle();
    }

    /** If the kit has been closed since the last start, its journal has gone. */
    private void followKit() {
        if (bench != benches.get()) {
            bench = benches.get();
            waits = bench.waits();
            expected.clear();
            synchronized (log) {
                log.clear();
            }
        }
    }

    void halt() {
        Machine running = machine;
        machine = null;
        if (running != null) {
            waits.join(running.stop());
        }
    }

    private void append(Tuple tuple) {
        synchronized (log) {
            log.add(tuple);
        }
    }

    private Receipt settled(CompletionStage<Receipt> stage) {
        Receipt receipt = waits.join(stage);
        waits.settle();
        return receipt;
    }

    private static Predicate<Tuple> readinessOf(String knotId) {
        return tuple ->
                tuple.kind() == Kind.KNOT_READY && knotId.equals(tuple.payload().text("knotId"));
    }

    private Tuple expect(@Nullable String key, Predicate<Tuple> wanted, String what) {
        Tuple found = waits.expect(
                () -> unexpected(key, wanted), () -> "expected " + what + " on key " + key + ", but none came");
        expected.set((int) found.offset());
        return found;
    }

    private void expectNone(@Nullable String key, Predicate<Tuple> unwanted, String what) {
        bench.awaitRest();
        unexpected(key, unwanted).ifPresent(tuple -> {
            throw waits.failure("expected no " + what + " on key " + key + ", but found " + Lines.of(tuple));
        });
    }

    private Optional<Tuple> unexpected(@Nullable String key, Predicate<Tuple> wanted) {
        synchronized (log) {
            return log.stream()
                    .filter(tuple -> !expected.get((int) tuple.offset()) && Objects.equals(tuple.key(), key))
                    .filter(wanted)
                    .findFirst();
        }
    }

    /** If a controller that is no probe owes an answer, waits for the log to grow. */
    void awaitOtherControllers() {
        if (machine == null) {
            return;
        }
        Reading reading = reading();
        waits.expect(() -> logLongerThan(reading.tuples() - 1), () -> "the log cannot be read");
        for (Reading.Unanswered open : reading.unanswered()) {
            if (open.status() == Reading.Status.OPEN
                    && bench.probes().stream().noneMatch(probe -> probe.claims(requestOf(open)))) {
                waits.expect(
                        () -> logLongerThan(reading.tuples()),
                        () -> "more may yet happen: " + open.uid() + " of key " + open.key()
                                + " is with a controller that is no probe, and has no answer; if it waits to retry, advance the clock");
                return;
            }
        }
    }

    private Optional<List<Tuple>> logLongerThan(long tuples) {
        return Optional.of(log()).filter(now -> now.size() > tuples);
    }

    /** As a controller gets it: an item's with the rest of its scope, from the {@code service.each} before the first item. */
    private Request requestOf(Reading.Unanswered open) {
        Fact fact = factAt(open.offset());
        JsonObject data = fact.data();
        Items.Place place = fact.type().equals(FactTypes.SERVICE_REQUEST) ? Items.placeOf(open.uid()) : null;
        if (place != null) {
            JsonObject shared = factAt(open.offset() - place.index() - 1)
                    .data()
                    .path("scope")
                    .asObject();
            data = Items.withWholeScope(data, shared);
        }
        return new Request(open.offset(), open.key(), fact.type(), data, "", open.attempts(), JsonObject.EMPTY);
    }

    private Fact factAt(long offset) {
        synchronized (log) {
            return log.get((int) offset).fact();
        }
    }

    /** What it is waiting for, what is broken, and the end of its log. */
    String situation() {
        List<String> lines = new ArrayList<>();
        if (machine == null) {
            lines.add("the machine " + id + " is stopped");
        } else {
            lines.add(waits.join(machine.explain()
                    .thenApply(reading -> "the machine " + id + " is " + reading)
                    .exceptionally(problem -> "the machine " + id + " has ended")));
            waits.problemOf(machine.quiescence()).ifPresent(problem -> lines.add("  " + problem.getMessage()));
        }
        List<Tuple> events =
                log().stream().filter(tuple -> !tuple.kind().isDefinition()).toList();
        lines.add(events.isEmpty() ? "its log has no facts" : "its log ends with");
        events.stream()
                .skip(Math.max(0, events.size() - TAIL_TUPLES))
                .forEach(tuple -> lines.add("  " + Lines.of(tuple)));
        return String.join("\n", lines);
    }
}
