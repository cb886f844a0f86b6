package dev.bowline.benchmarks.machine;

import dev.bowline.actors.Machine;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import org.apache.pekko.stream.javadsl.Sink;

/** Times the questions that an application asks on each page view, about random keys of a log of a given length. */
final class Questions {
    /** What {@link #millisAndHeap} gives, in order. */
    static final List<String> FIGURES = List.of(
            "ms, state of a key", "ms, a page of 100 waiting", "ms, explain a key", "ms, tuples of a key", "MiB live");

    /** They are spread evenly through the log, and stay open. */
    private static final int OPEN_KEYS = 5000;

    private static final int STRETCHES = 50;
    private static final int WARM_UPS = 4000;
    private static final int MEASURED = 1000;

    private final SplittableRandom random = new SplittableRandom(1);

    private Questions() {}

    /** The machine is restarted once the log is written, so that nothing is left in memory from the writing. */
    static double[] millisAndHeap(Path data, int keys) {
        try (BowlineJoin join = new BowlineJoin(data)) {
            for (int i = 0; i < STRETCHES; i++) {
                join.open(keys + i * (OPEN_KEYS / STRETCHES), keys + (i + 1) * (OPEN_KEYS / STRETCHES), 2);
                join.join(i * (keys / STRETCHES), (i + 1) * (keys / STRETCHES), Shop.WINDOW);
            }
        }
        try (BowlineJoin join = new BowlineJoin(data)) {
            return new Questions().ask(join.machine(), keys);
        }
    }

    private double[] ask(Machine machine, int keys) {
        List<Waiting.Item> all = machine.waiting(Waiting.Query.ALL.limit(OPEN_KEYS))
                .toCompletableFuture()
                .join()
                .items();
        return DoubleStream.of(
                        millis(
                                OPEN_KEYS,
                                2,
                                n -> machine.state(Shop.key(keys + n))
                                        .thenApply(state -> state.clews()
                                                .getOrDefault("complete", JsonObject.EMPTY)
                                                .size())),
                        millis(
                                OPEN_KEYS - 100,
                                100,
                                n -> machine.waiting(Waiting.Query.ALL.after(
                                                all.get(n).cursor()))
                                        .thenApply(page -> page.items().size())),
                        millis(
                                keys,
                                3,
                                n -> machine.explain(Shop.key(n)).thenApply(reading ->
                                        (int) reading.activity().get(0).heard())),
                        millis(
                                keys,
                                Trial.TUPLES_PER_KEY,
                                n -> machine.history(0, Shop.key(n))
                                        .runWith(Sink.seq(), machine.system())
                                        .thenApply(List::size)),
                        Trial.liveMebibytes())
                .toArray();
    }

    /** The median time of a question about a random number below the bound. Each must count as much as is expected. */
    private double millis(int bound, int expected, IntFunction<CompletionStage<Integer>> question) {
        double[] millis = new double[WARM_UPS + MEASURED];
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            int counted =
                    question.apply(random.nextInt(bound)).toCompletableFuture().join();
            millis[i] = Rounds.millisSince(start);
            if (counted != expected) {
                throw new IllegalStateException("expected an answer of " + expected + ", but got " + counted);
            }
        }
        return Rounds.medianAfter(WARM_UPS, millis);
    }
}
