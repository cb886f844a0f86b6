package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A folder whose journal has lost its last commits, and is sound up to there. */
class LossTest {
    @TempDir
    Path data;

    @TempDir
    Path elsewhere;

    @Test
    void aSnapshotBeyondTheEndProvesIt() throws IOException {
        try (Recorder machine = record(3)) {
            machine.store.saveSnapshot(machine.snapshot());
            lose(machine);
        }

        assertLost("ends at commit 2, but its snapshot follows commit 3", "Restore a backup");
    }

    @Test
    void aSnapshotWhoseNumberIsDamagedDoesNot() {
        try (Recorder machine = record(3)) {
            machine.store.saveSnapshot(
                    new CommitStore.Stored(1 << 20, machine.snapshot().bytes()));
        }

        assertThat(Journals.in(data).verify("m").badSnapshot()).isPresent();
    }

    @Test
    void anIndexBeyondTheEndProvesIt() throws IOException {
        try (Recorder machine = record(KeyIndex.SEGMENT_COMMITS)) {
            machine.journal.updateIndex(machine.last());
            lose(machine);
        }

        assertLost("ends at commit 2, but its index covers commit " + KeyIndex.SEGMENT_COMMITS);
    }

    @Test
    void aJournalThatIsGoneIsMissed() throws IOException {
        record(3).close();
        Files.delete(folder().journal());

        assertLost("ends at commit 0, but commit 3 was acknowledged");
    }

    @Test
    void aBackupKnowsWhereItShouldEnd(@TempDir Path source) {
        try (Recorder machine = new Recorder(MachineFolder.of(source, "m"))) {
            machine.load();
            machine.emit("k", "noted", Map.of());
        }
        Journals.in(data).copy(Journals.in(source), "m");
        try (SqliteStore store = SqliteStore.forWriting(folder())) {
            store.write(sql -> sql.execute("DELETE FROM commits WHERE sequence = 2"));
        }

        assertLost("ends at commit 1, but commit 2 was acknowledged");
    }

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    private Recorder record(int commits) {
        Recorder machine = new Recorder(folder());
        while (machine.last() < commits) {
            machine.emit("k", "noted", Map.of());
        }
        return machine;
    }

    private void lose(Recorder machine) throws IOException {
        machine.store.write(sql -> sql.execute("DELETE FROM commits WHERE sequence > 2"));
        Files.delete(folder().head());
    }

    private void assertLost(String... message) {
        for (Runnable use : List.<Runnable>of(
                () -> Journals.in(data).verify("m"),
                () -> {
                    try (var journal = Journals.in(data).open("m")) {
                        journal.verify();
                    }
                },
                () -> Journals.in(elsewhere).copy(Journals.in(data), "m"),
                () -> Journals.in(elsewhere).move(data, "m"))) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(DamagedJournalException.class)
                    .hasMessageContainingAll(message);
        }
        assertThat(elsewhere).isEmptyDirectory();
        assertThat(folder().retirement()).doesNotExist();
    }
}
