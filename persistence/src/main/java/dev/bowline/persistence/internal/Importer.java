package dev.bowline.persistence.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Follower;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Halt;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Writes a new journal from a bare list of tuples, finding the ends of their waves by replay. */
public final class Importer implements AutoCloseable {
    private static final int COMMIT_TUPLES = 4096;
    private static final long COMMIT_BYTES = 4 << 20;

    private final SqliteStore store;
    private final Instant time;
    private final long lastOffset;
    private final UUID epoch = UUID.randomUUID();
    private final Follower<Tuple> follower = new Follower<>(new Processor(Strategies.standard()), new Quiet());
    private final List<Commit.Span> waves = new ArrayList<>();
    private final List<Tuple> tuples = new ArrayList<>();
    private long sequence;
    private long nextOffset;
    private long bytes;
    private int waveSubmitted;
    private int waveSize;
    private boolean forked;

    /** An importer that keeps the tuples up to and with {@code lastOffset}, which must end a wave. */
    public Importer(MachineFolder folder, Instant time, long lastOffset) {
        this.store = SqliteStore.forWriting(folder);
        this.time = time;
        this.lastOffset = lastOffset;
    }

    /** Takes the next tuple, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void accept(Tuple tuple) {
        if (forked) {
            return;
        } else if (tuple.offset() != nextOffset) {
            throw new IllegalArgumentException("expected offset " + nextOffset + " but found " + tuple.offset());
        }
        Follower.Source source = follower.follow(tuple).source();
        boolean submitted = Halt.from(tuple).isEmpty()
                && (source == Follower.Source.STARTS_WAVE || source == Follower.Source.JOINS_WAVE);
        if (waveSize == 0
                || (submitted
                        && (waveSize > waveSubmitted
                                || (source == Follower.Source.STARTS_WAVE && !continuesAnswer(tuple))))) {
            endWave();
            forked = nextOffset - 1 == lastOffset;
            if (forked) {
                return;
            }
        } else if (nextOffset > lastOffset) {
            throw new IllegalArgumentException("offset " + lastOffset
                    + " is inside a wave; the wave before it ends at offset " + (nextOffset - waveSize - 1));
        }
        waveSubmitted += submitted ? 1 : 0;
        waveSize++;
        nextOffset++;
        bytes += tuple.payload().weight();
        tuples.add(tuple);
    }

    /** All that one unfold sowed was one submission, though its definitions derive nothing. */
    private boolean continuesAnswer(Tuple tuple) {
        Json sower = sowerOf(tuple);
        return !sower.isNull() && sower.equals(sowerOf(tuples.get(tuples.size() - 1)));
    }

    private static Json sowerOf(Tuple tuple) {
        return (tuple.kind() == Kind.FACT ? tuple.fact().data() : tuple.payload()).path("emittedBy");
    }

    private void endWave() {
        if (waveSize > 0) {
            waves.add(new Commit.Span(waveSubmitted, waveSize, null, 0));
        }
        waveSubmitted = 0;
        waveSize = 0;
        if (tuples.size() >= COMMIT_TUPLES || bytes >= COMMIT_BYTES) {
            commit();
        }
    }

    private void commit() {
        if (!tuples.isEmpty()) {
            CommitStamp origin = new CommitStamp(++sequence, time, epoch, true);
            store.append(
                    sequence,
                    CommitCodec.encode(new Commit(origin, nextOffset - tuples.size(), waves, List.of(), tuples)));
        }
        waves.clear();
        tuples.clear();
        bytes = 0;
    }

    /** Writes what is left, and returns the length of the log. */
    public long finish() {
        endWave();
        commit();
        return nextOffset;
    }

    @Override
    public void close() {
        store.close();
    }

    /** Whether the log agrees with its replay is checked afterwards, by {@link Verification}. */
    private static final class Quiet implements Follower.Listener<Tuple> {
        @Override
        public Effects effectsOf(Tuple tuple, BiConsumer<Emission, Tuple> expect) {
            return (by, emission) -> {
                if (by != null) {
                    expect.accept(emission, tuple);
                }
            };
        }

        @Override
        public void missing(Emission emission, Tuple cause) {}
    }
}
