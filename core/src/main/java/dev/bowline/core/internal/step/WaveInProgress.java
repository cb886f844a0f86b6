package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A wave whose tuples are being put to the processor. It records in each entry what the processor says of it. */
abstract sealed class WaveInProgress implements Effects permits Winding, Replaying {
    final List<Entry> entries = new ArrayList<>();
    final List<@Nullable String> closedKeys = new ArrayList<>(0);
    final Processor processor;
    final Halts halts = new Halts();
    private final Instant time;
    private final Trace trace;
    private final List<DefinitionId> heardBy = new ArrayList<>(2);

    /** The index of the entry that the processor has now. */
    int current;

    private final Ledger ledger;

    /** The {@link #root} of each entry, as far as anyone has asked. */
    private final List<Long> roots = new ArrayList<>(0);

    /** Made when a bind first asks. */
    private @Nullable RequestsInWave requests;

    WaveInProgress(Processor processor, Ledger ledger, Instant time, Trace trace) {
        this.processor = processor;
        this.ledger = ledger;
        this.time = time;
        this.trace = trace;
    }

    @Override
    public final Map<String, Json> openRequests(DefinitionId bind, @Nullable String key) {
        requests = requests == null ? new RequestsInWave(ledger) : requests;
        return requests.of(
                bind, key, entries, (int) (nextOffset() - entries.get(0).offset()));
    }

    @Override
    public final long root() {
        long first = entries.get(0).offset();
        while (roots.size() <= current) {
            Entry entry = entries.get(roots.size());
            boolean isDerived = entry.cause() >= first && entry.cause() < entry.offset();
            roots.add(isDerived ? roots.get((int) (entry.cause() - first)) : Long.valueOf(entry.offset()));
        }
        return roots.get(current);
    }

    @Override
    public final boolean isHalted() {
        return halts.stop(entries.get(current).tuple(), nextOffset());
    }

    final void process(int index) {
        current = index;
        processor.process(entries.get(index).tuple(), this);
        if (!heardBy.isEmpty()) {
            Entry e = entries.get(index);
            List<DefinitionId> heard = heardBy.size() == 1 ? List.of(heardBy.get(0)) : List.copyOf(heardBy);
            entries.set(index, new Entry(e.tuple(), time, trace, e.by(), e.cause(), e.since(), heard, e.notes()));
            heardBy.clear();
        }
    }

    final Entry bare(Tuple tuple) {
        return Entry.bare(tuple, time, trace);
    }

    final Entry derived(Tuple tuple, @Nullable DefinitionId by, long cause, long since) {
        return new Entry(tuple, time, trace, by, cause, since == cause ? Entry.NONE : since, List.of(), List.of());
    }

    /** A {@code wave.halted}, whose cause is the tuple at {@code from}, or else the last before it. */
    final Entry halted(Tuple halt, long from) {
        return derived(halt, null, Math.max(Entry.NONE, Math.min(from, halt.offset() - 1)), Entry.NONE);
    }

    @Override
    public final Instant time() {
        return time;
    }

    @Override
    public final void heard(DefinitionId by) {
        heardBy.add(by);
    }

    @Override
    public final void note(String text) {
        note(current, text);
    }

    final void note(int index, String text) {
        Entry e = entries.get(index);
        if (e.notes().size() < Tallies.LISTED_MAX) {
            List<String> notes = Stream.concat(e.notes().stream(), Stream.of(Reasons.of(text)))
                    .toList();
            entries.set(index, new Entry(e.tuple(), time, trace, e.by(), e.cause(), e.since(), e.heardBy(), notes));
        }
    }

    @Override
    public final void closed(@Nullable String key) {
        closedKeys.add(key);
    }
}
