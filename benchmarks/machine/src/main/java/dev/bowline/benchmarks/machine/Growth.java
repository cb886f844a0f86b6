package dev.bowline.benchmarks.machine;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times a long list, a wide window and many deadlines, each at its size and at a tenth of it. */
enum Growth {
    /** One list, each of whose items a function doubles. */
    EACH(10_000, """
            - id: double
              when: { order: placed }
              service: { function: double, each: order.lines }
              writes: doubled
            - { id: total, when: { all: doubled }, writes: total, data: { value: sum(all.results) } }
            """) {
        @Override
        void run(Machine machine, ManualClock clock, int size) {
            JsonArray lines = JsonArray.copyOf(IntStream.range(0, size)
                    .mapToObj(n -> JsonObject.of("sku", "sku-" + n, "amount", n))
                    .toList());
            Emission order = Emission.fact("order", "placed", JsonObject.of("customer", "c", "lines", lines));
            expect(machine, order, (long) size * (size - 1));
        }
    },

    /** Twice as many facts as the window holds, each up to a tenth of it out of turn and each tested against its sum. */
    WINDOW(100_000, """
            - id: recent
              when:
                seen: { match: seen, field: eur, reduce: append, within: SIZEs, by: data.at, unique_by: data.at }
                asked: asked
              condition: sum(seen) > 1e9 || asked != null
              writes: total
              data: { value: sum(seen) }
            """) {
        @Override
        void run(Machine machine, ManualClock clock, int size) {
            List<Integer> seconds =
                    new ArrayList<>(IntStream.range(0, 2 * size).boxed().toList());
            Random random = new Random(1);
            for (int from = 0; from < seconds.size(); from += size / 10) {
                Collections.shuffle(seconds.subList(from, from + size / 10), random);
            }
            send(
                    machine,
                    seconds.size(),
                    n -> Emission.fact(
                            "card",
                            "seen",
                            JsonObject.of(
                                    "eur",
                                    1,
                                    "at",
                                    START.plusSeconds(seconds.get(n)).toString())));
            expect(machine, Emission.fact("card", "asked", JsonObject.EMPTY), size + 1);
        }
    },

    /** A deadline on each key is set and moved once, and then they all fire. */
    DEADLINES(1_000_000, """
            - { id: silent, when: { last: beat }, wind: { idle: 5m, expires_as: silent } }
            """) {
        @Override
        void run(Machine machine, ManualClock clock, int size) {
            for (int round = 0; round < 2; round++) {
                send(machine, size, n -> Emission.fact("device-" + n, "beat", JsonObject.EMPTY));
                clock.advance(Duration.ofMinutes(4));
            }
            check(0, silences(machine));
            clock.advance(Duration.ofMinutes(1));
            check(size, silences(machine));
        }

        private long silences(Machine machine) {
            await(machine.quiescence());
            return await(machine.overview(null)).types().getOrDefault("silent", 0L);
        }
    };

    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final int BATCH = 1000;
    private static final int ROUNDS = 5;

    record Line(long amount) {}

    record Order(String customer) {}

    record Doubling(Order order, Line item) {}

    final int size;
    private final String descriptors;

    Growth(int size, String descriptors) {
        this.size = size;
        this.descriptors = descriptors;
    }

    abstract void run(Machine machine, ManualClock clock, int size);

    /** The microseconds and the stored bytes for each unit of size: at the full size, and then at a tenth of it. */
    double[] microsAndBytes(Path data) throws IOException {
        double[][] figures = new double[4][ROUNDS + 1];
        for (int round = 0; round <= ROUNDS; round++) {
            for (int tenth = 0; tenth < 2; tenth++) {
                int units = tenth == 0 ? size : size / 10;
                Path folder = data.resolve(round + "-" + tenth);
                figures[2 * tenth][round] = millis(folder, units) * 1000 / units;
                figures[2 * tenth + 1][round] = Trial.bytesIn(folder) / units;
                Main.delete(folder);
            }
        }
        return Stream.of(figures)
                .mapToDouble(rounds -> Rounds.medianAfter(1, rounds))
                .toArray();
    }

    private double millis(Path folder, int units) {
        ManualClock clock = new ManualClock(START);
        try (Machine machine = Bowline.machine("growth")
                .programme(
                        Programme.parse("pipeline: growth\ndescriptors:\n" + descriptors.replace("SIZE", "" + units)))
                .function("double", Doubling.class, scope -> 2 * scope.item().amount())
                .clock(clock)
                .dataDirectory(folder)
                .start()) {
            await(machine.started());
            long start = System.nanoTime();
            run(machine, clock, units);
            return Rounds.millisSince(start);
        }
    }

    private static void send(Machine machine, int count, IntFunction<Emission> fact) {
        Deque<CompletionStage<?>> inFlight = new ArrayDeque<>();
        for (int from = 0; from < count; from += BATCH) {
            inFlight.add(machine.emit(IntStream.range(from, Math.min(count, from + BATCH))
                    .mapToObj(fact)
                    .toList()));
            if (inFlight.size() > 10) {
                await(inFlight.remove());
            }
        }
        inFlight.forEach(Growth::await);
    }

    private static void expect(Machine machine, Emission last, long total) {
        Fact result = await(machine.emitAndAwait(last, Duration.ofDays(1), "total"));
        check(total, result.data().path("value").asLong());
    }

    private static void check(long expected, long found) {
        if (found != expected) {
            throw new IllegalStateException("expected " + expected + ", but got " + found);
        }
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
