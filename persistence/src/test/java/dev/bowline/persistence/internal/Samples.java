package dev.bowline.persistence.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Commits of two facts each, so that commit n starts at offset 2(n - 1). */
final class Samples {
    static final Instant TIME = Instant.ofEpochMilli(1_700_000_000_123L);

    private Samples() {}

    static CommitStamp stamp(long sequence) {
        return new CommitStamp(sequence, "epoch", false);
    }

    static Commit commit(long sequence) {
        return commit(sequence, JsonObject.of("note", "commit-" + sequence + ";" + "x".repeat(300)));
    }

    static Commit commit(long sequence, JsonObject data) {
        long offset = 2 * (sequence - 1);
        Emission fact = Emission.fact("key", "noted", data);
        List<Entry> entries = List.of(Entry.bare(fact.at(offset), TIME), Entry.bare(fact.at(offset + 1), TIME));
        return commit(sequence, offset, List.of(new Wave(entries, 2)));
    }

    static Commit commit(long sequence, long offset, List<Wave> waves) {
        return new Commit(stamp(sequence), Rules.TODAY, offset, waves, List.of(), 0, null);
    }

    static void append(CommitStore store, long from, long to) {
        for (long sequence = from; sequence <= to; sequence++) {
            store.append(sequence, CommitCodec.encode(commit(sequence)));
        }
    }

    static List<Tuple> log(MachineFolder folder) {
        List<Tuple> log = new ArrayList<>();
        try (JournalReader journal = new JournalReader(folder)) {
            read(journal, log::add);
        }
        return log;
    }

    static void read(JournalReader journal, Consumer<Tuple> action) {
        journal.entries(1, journal.source().highest(), 0).map(Entry::tuple).forEachOrdered(action);
    }

    static List<Row> rows(Rows state) {
        List<Row> rows = new ArrayList<>();
        state.writeTo(rows::add);
        return rows;
    }

    /** Runs a statement on a journal, as someone who damages it would. */
    static void execute(MachineFolder folder, String statement) {
        try (SqliteStore store = SqliteStore.forTrimming(folder)) {
            store.write(sql -> sql.execute(statement));
        }
    }

    /** Those up to and with an offset, newest first. */
    static List<Entry> backFrom(long offset, List<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.offset() <= offset)
                .sorted(Comparator.comparingLong(Entry::offset).reversed())
                .toList();
    }
}
