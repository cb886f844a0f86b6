package dev.bowline.persistence.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Commits of two facts each, so that commit n starts at offset 2(n - 1). */
final class Samples {
    private Samples() {}

    static CommitStamp origin(long sequence) {
        return new CommitStamp(sequence, Instant.ofEpochMilli(1_700_000_000_123L), new UUID(1, 2), false);
    }

    static Commit commit(long sequence) {
        return commit(sequence, JsonObject.of("note", "commit-" + sequence + ";" + "x".repeat(300)));
    }

    static Commit commit(long sequence, JsonObject data) {
        long offset = 2 * (sequence - 1);
        Emission fact = Emission.fact("key", "noted", data);
        return new Commit(
                origin(sequence),
                offset,
                List.of(new Commit.Span(2, 2, null, 0)),
                List.of(),
                List.of(fact.at(offset), fact.at(offset + 1)));
    }

    static void append(CommitStore store, long from, long to) {
        for (long sequence = from; sequence <= to; sequence++) {
            store.append(sequence, CommitCodec.encode(commit(sequence)));
        }
    }

    static List<Tuple> log(MachineFolder folder) {
        List<Tuple> log = new ArrayList<>();
        try (JournalReader journal = new JournalReader(folder)) {
            journal.forEachTuple(log::add);
        }
        return log;
    }
}
