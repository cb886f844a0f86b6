package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** What a machine showed of itself as it ran. Afterwards, each is held to the log as it stood between question and answer. */
final class Observations {
    /**
     * The log had at least {@code from} tuples when it was asked for, and {@code to} were durable when it came.
     *
     * @param expected what it should be in some state
     * @param check asserts it in a log
     */
    private record Shown(
            LongSupplier from,
            long to,
            Object value,
            Function<ReadModel, Object> expected,
            Consumer<OpenWorkOfLog> check) {}

    private static final Waiting.Query EVERYTHING = Waiting.Query.ALL.limit(Waiting.Query.LIMIT_MAX);

    private final MemoryDisk disk;
    private final Consumer<String> seen;
    private final List<Shown> unmatched = new ArrayList<>();
    private final List<CompletableFuture<?>> asked = new ArrayList<>();
    private final OpenWorkOfLog log = new OpenWorkOfLog();

    Observations(MemoryDisk disk, Consumer<String> seen) {
        this.disk = disk;
        this.seen = seen;
    }

    /** {@code submittedEnd} gives, once all have their replies, where the submissions before this question end. */
    void ask(Machine machine, String key, LongSupplier submittedEnd) {
        long durable = disk.size();
        LongSupplier from = () -> Math.max(durable, submittedEnd.getAsLong());
        note(machine.state(key), from, model -> model.state(key), (state, open) -> open.check(key, state));
        note(
                machine.waiting(EVERYTHING),
                from,
                model -> model.waiting(EVERYTHING, Instant.EPOCH),
                (page, open) -> open.check(page));
    }

    private <T> void note(
            CompletionStage<T> answer,
            LongSupplier from,
            Function<ReadModel, Deferred<T>> question,
            BiConsumer<T, OpenWorkOfLog> check) {
        asked.add(answer.thenAccept(value -> {
                    seen.accept("answer checked");
                    unmatched.add(new Shown(
                            from,
                            disk.size(),
                            value,
                            model -> question.apply(model).complete(request -> false, null),
                            open -> check.accept(value, open)));
                })
                .toCompletableFuture());
    }

    /** Call while the machine is idle. */
    void read(Gauges gauges, Instant now) {
        seen.accept(gauges.unhandledFailures() > 0 ? "gauges checked with failures" : "gauges checked");
        long durable = disk.size();
        unmatched.add(new Shown(() -> durable, durable, gauges, model -> log.gauges(now), open -> {}));
    }

    /** Takes each wave of the final log, with the state after it. */
    void afterWave(Wave wave, ReadModel model) {
        log.accept(wave);
        unmatched.removeIf(shown -> {
            if (wave.nextOffset() > shown.to()
                    || wave.nextOffset() < shown.from().getAsLong()
                    || !shown.value().equals(shown.expected().apply(model))) {
                return false;
            }
            shown.check().accept(log);
            return true;
        });
    }

    void assertAllWereTrue() {
        assertThat(unmatched).as("shown, but never so on the log").isEmpty();
        for (CompletableFuture<?> answer : asked) {
            assertThat(answer).isDone();
            if (answer.isCompletedExceptionally()) {
                assertThat(Rig.failureOf(answer).problem()).isEqualTo(MachineException.Problem.STOPPED);
            }
        }
    }
}
