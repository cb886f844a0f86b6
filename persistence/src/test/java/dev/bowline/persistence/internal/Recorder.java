package dev.bowline.persistence.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.Trim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Plays a machine: it recovers a journal, and then winds and stores one submission a commit. */
final class Recorder implements AutoCloseable {
    final SqliteStore store;
    final JournalReader journal;
    final MachineState state;
    Function<Commit, byte[]> format = CommitCodec::encode;

    /** What it has wound. */
    final List<Commit> commits = new ArrayList<>();

    private final MachineState.Writer writer;

    Recorder(MachineFolder folder) {
        this(folder, Partition.WHOLE);
    }

    Recorder(MachineFolder folder, Partition partition) {
        writer = new MachineState.Writer(
                UUID.randomUUID().toString(),
                List.of(),
                new Limits(4 << 20, 50, 1000, 1000, 8 << 20, 64 << 20, 10_000),
                1000,
                8 << 20,
                64 << 20,
                partition);
        store = SqliteStore.forWriting(folder);
        journal = new JournalReader(folder.machineId(), store, folder.blobs());
        state = Rebuild.atRest(journal, Strategies.standard(), last()).replayTo(last(), change -> {});
    }

    long last() {
        return store.highest();
    }

    /** Loads the programme of the released "old-rules": "a" and "b" make "joined", and "pay" is routed to its order's key. */
    void load() {
        List<Emission> definitions = Released.log("old-rules").stream()
                .takeWhile(tuple -> tuple.kind().isDefinition())
                .map(Tuple::emission)
                .toList();
        submit(new Submission.Programme(definitions, LoadOptions.NONE, Set.of(), null));
    }

    void emit(String key, String type, Object data) {
        submit(new Submission.Emissions(List.of(Emission.fact(key, type, data)), null, null));
    }

    void submit(Submission submission) {
        MachineState.Stamped stamped = new MachineState.Stamped(submission, Samples.TIME.plusSeconds(last()));
        Commit commit = state.step(List.of(stamped), writer).commit().orElseThrow();
        store.append(commit.sequence(), format.apply(commit));
        commits.add(commit);
    }

    /** Removes the commits up to and with this one, as the machine would. */
    Trim trimThrough(long sequence) {
        return Trimming.behind(state.cutHere(), journal, timeOf(sequence));
    }

    static Instant timeOf(long sequence) {
        return Samples.TIME.plusSeconds(sequence - 1);
    }

    CommitStore.Stored snapshot() {
        return new CommitStore.Stored(
                last(), new Snapshot(state.log().lastCommit(), state.cut().orElseThrow()).encode());
    }

    @Override
    public void close() {
        journal.close();
    }
}
