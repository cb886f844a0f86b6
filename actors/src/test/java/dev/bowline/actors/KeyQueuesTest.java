package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.KeyQueues.Call;
import dev.bowline.actors.KeyQueues.Fetch;
import dev.bowline.actors.KeyQueues.Progress;
import dev.bowline.actors.KeyQueues.Turn;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyQueuesTest {
    private static final int FACTS = 150;
    private static final int PAGE = 4;
    private static final long FACT_BYTES = fact(0, "k0").footprint();

    private static Entry fact(long offset, String key) {
        return Entry.bare(new Tuple(offset, Kind.FACT, key, JsonObject.EMPTY), Instant.EPOCH);
    }

    @Test
    void whateverFailsHangsOrRestartsEachFactIsDeliveredOnceAndInOrderOnItsKey() {
        for (long seed = 0; seed < 100; seed++) {
            try {
                new Run(new SplittableRandom(seed)).toTheEnd();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    @Test
    void withTooManyKeysStuckOnlyThoseAreTried() {
        KeyQueues queues = new KeyQueues(0, 1, 1 << 20, 2);
        queues.scanned(List.of(fact(0, "a"), fact(1, "b"), fact(2, "c")), 3);
        for (String key : List.of("a", "b")) {
            queues.next();
            queues.failed(key);
        }
        assertThat(queues.next()).isNull();
        assertThat(queues.progress()).isEqualTo(new Progress(2, List.of(0L, 1L)));

        queues.retry("b");
        assertThat(queues.next()).isEqualTo(new Fetch("b", 1, 3, 1));
        queues.fetched("b", List.of(fact(1, "b")), KeyQueues.NONE);
        queues.next();
        queues.delivered("b");

        assertThat(queues.next()).isEqualTo(new Call(fact(2, "c")));
    }

    @Test
    void retriesLeaveHalfTheCallsToOtherKeys() {
        KeyQueues queues = new KeyQueues(0, 2, 1 << 20, 10);
        queues.scanned(List.of(fact(0, "a"), fact(1, "b")), 2);
        for (String key : List.of("a", "b")) {
            queues.next();
            queues.failed(key);
        }
        List.of("a", "b").forEach(queues::retry);

        assertThat(queues.next()).isInstanceOf(Fetch.class);
        assertThat(queues.next()).isNull();
        queues.scanned(List.of(fact(2, "c")), 3);
        assertThat(queues.next()).isEqualTo(new Call(fact(2, "c")));
    }

    /** One key is in trouble, by failing or by hanging, until all the others have had everything. */
    private static final class Run {
        final SplittableRandom random;
        final List<Entry> log;
        final int concurrency;
        final long heldMax;
        final int stuckMax;
        final boolean hangs;
        final BitSet delivered = new BitSet();
        final Map<String, Turn> underWay = new HashMap<>();
        final List<String> resting = new ArrayList<>();
        KeyQueues queues;

        Run(SplittableRandom random) {
            this.random = random;
            int keys = random.nextInt(2, 20);
            this.log = IntStream.range(0, FACTS)
                    .mapToObj(offset -> fact(offset, random.nextInt(3) == 0 ? "k0" : anyKey(keys)))
                    .toList();
            this.concurrency = random.nextInt(1, 6);
            this.heldMax = FACT_BYTES * random.nextInt(3, 6) * concurrency;
            this.stuckMax = random.nextInt(2, 8);
            this.hangs = concurrency > 1 && random.nextBoolean();
            this.queues = new KeyQueues(0, concurrency, heldMax, stuckMax);
        }

        String anyKey(int keys) {
            int number = random.nextInt(keys);
            return number == 1 ? null : "k" + number;
        }

        static String keyOf(Entry fact) {
            return fact.tuple().key();
        }

        boolean isInTrouble(String key) {
            return "k0".equals(key)
                    && log.stream().anyMatch(fact -> !key.equals(keyOf(fact)) && !delivered.get((int) fact.offset()));
        }

        void toTheEnd() {
            for (int steps = 0; delivered.cardinality() < FACTS; steps++) {
                if (steps == 100_000) {
                    throw new AssertionError("it has stalled at " + queues.progress());
                }
                switch (random.nextInt(100) == 0 ? -1 : random.nextInt(4)) {
                    case -1 -> restart();
                    case 0 -> scan();
                    case 1 -> begin();
                    case 2 -> end();
                    default -> {
                        if (!resting.isEmpty()) {
                            queues.retry(resting.remove(random.nextInt(resting.size())));
                        }
                    }
                }
            }
            assertThat(queues.progress()).isEqualTo(new Progress(FACTS, List.of()));
            assertThat(queues.stuck()).isZero();
            assertThat(queues.hasRoom()).isTrue();
        }

        void restart() {
            Progress progress = queues.progress();
            assertThat(progress.lowest()).isEqualTo(delivered.nextClearBit(0));
            assertThat(queues.stuck()).isLessThan(stuckMax + 2 * concurrency);
            queues = new KeyQueues(progress.next(), concurrency, heldMax, stuckMax);
            progress.behind().forEach(offset -> queues.restore(keyOf(log.get(offset.intValue())), offset));
            underWay.clear();
            resting.clear();
        }

        void scan() {
            int from = (int) queues.scanned();
            if (queues.hasRoom()) {
                int next = Math.min(FACTS, from + random.nextInt(PAGE));
                queues.scanned(log.subList(from, next), next);
            }
        }

        void begin() {
            Turn turn = queues.next();
            if (turn != null) {
                String key = turn instanceof Call call ? keyOf(call.fact()) : ((Fetch) turn).key();
                assertThat(underWay.put(key, turn)).isNull();
                assertThat(underWay.size()).isLessThanOrEqualTo(concurrency);
            }
        }

        void end() {
            if (underWay.isEmpty()) {
                return;
            }
            String key = new ArrayList<>(underWay.keySet()).get(random.nextInt(underWay.size()));
            if (hangs && isInTrouble(key)) {
                return;
            }
            List<Entry> onKey = log.stream()
                    .filter(fact -> Objects.equals(key, keyOf(fact)))
                    .toList();
            Turn turn = underWay.remove(key);
            if (turn instanceof Fetch fetch) {
                List<Entry> range = onKey.stream()
                        .filter(fact -> fact.offset() >= fetch.from() && fact.offset() < fetch.until())
                        .toList();
                int fit = (int) Math.min(range.size(), (fetch.bytes() - 1) / FACT_BYTES + 1);
                queues.fetched(
                        key,
                        range.subList(0, fit),
                        fit < range.size() ? range.get(fit).offset() : KeyQueues.NONE);
            } else if (isInTrouble(key) || random.nextInt(6) == 0) {
                queues.failed(key);
                resting.add(key);
            } else {
                Entry fact = ((Call) turn).fact();
                assertThat(onKey.stream()
                                .filter(next -> !delivered.get((int) next.offset()))
                                .findFirst())
                        .contains(fact);
                delivered.set((int) fact.offset());
                queues.delivered(key);
            }
        }
    }
}
