package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checking and copying a trimmed log. */
class TrimmedCopyTest {
    @TempDir
    Path data;

    @TempDir
    Path backup;

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    /** Four commits, of which the first two hold a clew that names a blob, and a request. */
    private Recorder machine() {
        Recorder machine = new Recorder(folder());
        machine.load();
        machine.emit("k", "a", Map.of("blob", machine.journal.blobs().put(new byte[] {1}), "kind", "pdf"));
        machine.emit("q", "question", Map.of("blob", machine.journal.blobs().put(new byte[] {2}), "kind", "pdf"));
        machine.emit("k", "noted", Map.of());
        return machine;
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 4})
    void aBackupAndItsRestoreHaveTheStateTheRequestsAndTheirBlobs(long removed) {
        try (Recorder machine = machine()) {
            machine.trimThrough(removed);
            long request = machine.commits.get(2).nextOffset() - 1;

            Verification found = Journals.in(backup).copy(Journals.in(data), "m");
            Path spare = data.resolve("spare");
            Journals.in(spare).restore(backup, "m");

            assertThat(found)
                    .isEqualTo(Journals.in(data).verify("m"))
                    .isEqualTo(Journals.in(spare).restore(backup, "m"));
            assertThat(List.of(found.commits(), found.tuples(), (long) found.blobs()))
                    .containsExactly(4 - removed, 4 - removed, 2L);
            try (Recorder copy = new Recorder(MachineFolder.of(spare, "m"))) {
                assertThat(Samples.rows(copy.state.cut().orElseThrow()))
                        .isEqualTo(Samples.rows(machine.state.cut().orElseThrow()));
                assertThat(copy.journal.request(3, request)).isEqualTo(machine.journal.request(3, request));
                copy.emit("k", "b", Map.of());
                assertThat(copy.last()).isEqualTo(5);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DELETE FROM bowline_request | the kept request of offset",
                "UPDATE bowline_request SET bytes = zeroblob(length(bytes)) | is damaged",
                "DELETE FROM bowline_checkpoint | its checkpoint is missing",
                "DELETE FROM bowline_checkpoint WHERE part = 1 | after commit 4 is damaged: it lacks part 1",
                "UPDATE bowline_checkpoint SET bytes = zeroblob(length(bytes)) WHERE part = 1 | after commit 4 is damaged",
                "UPDATE bowline_checkpoint SET bytes = zeroblob(9) WHERE part = 0 | after commit 4 is damaged",
                "UPDATE bowline_log SET start = zeroblob(9) | the start of the log is damaged",
                "UPDATE bowline_log SET last_removed = 2 | the start of the log is damaged",
                "DELETE FROM bowline_log | commit 1",
                "DELETE FROM commits | ends at commit 3, but commit 4 was acknowledged"
            })
    void aLossInWhatATrimStoredIsDamage(String statement, String message) {
        try (Recorder machine = machine()) {
            machine.trimThrough(3);
        }
        Samples.execute(folder(), statement);

        assertThatThrownBy(() -> Journals.in(data).verify("m"))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aStartPassesOverADamagedCheckpointForAnEarlierOneOrTheSnapshotAndFailsWithNone() {
        List<Row> state;
        CommitStore.Stored snapshot;
        try (Recorder machine = machine()) {
            snapshot = machine.snapshot();
            machine.trimThrough(3);
            machine.emit("k", "b", Map.of());
            machine.trimThrough(3);
            state = Samples.rows(machine.state.cut().orElseThrow());
        }
        Samples.execute(folder(), "DELETE FROM bowline_checkpoint WHERE after_commit = 5 AND part = 1");
        try (Recorder machine = new Recorder(folder())) {
            assertThat(Samples.rows(machine.state.cut().orElseThrow())).isEqualTo(state);
        }
        Samples.execute(folder(), "DELETE FROM bowline_checkpoint WHERE part = 1");
        try (SqliteStore store = SqliteStore.forWriting(folder())) {
            store.saveSnapshot(snapshot);
        }
        try (Recorder machine = new Recorder(folder())) {
            assertThat(Samples.rows(machine.state.cut().orElseThrow())).isEqualTo(state);
            machine.store.deleteSnapshot();
        }

        assertThatThrownBy(() -> Journals.in(data).trim("m", Duration.ZERO))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining("lacks part 1. Restore a backup");
    }

    @Test
    void aCopyThatTheFirstTrimOvertakesBeginsAgainAndALaterTrimWaitsForIt() {
        try (Recorder machine = machine()) {
            List<Long> starts = new ArrayList<>();
            Verification found = MachineCut.despiteTrims(() -> {
                try (MachineCut cut = new FolderArchive(data).cut("m")) {
                    starts.add(cut.logs().get(0).start().commit());
                    if (starts.size() == 1) {
                        machine.trimThrough(3);
                    } else {
                        assertThatThrownBy(() -> TrimLock.forTrimming(folder(), () -> {
                                    throw new IllegalStateException("it waits");
                                }))
                                .hasMessage("it waits");
                    }
                    NamedBlobs named = new NamedBlobs();
                    return new FolderArchive(backup)
                            .receive(
                                    cut,
                                    named,
                                    copy -> MachineCheck.of(copy, Strategies.standard(), named, OptionalInt.empty()));
                }
            });

            assertThat(starts).containsExactly(1L, 4L);
            assertThat(found).isEqualTo(Journals.in(backup).verify("m"));
            assertThat(machine.trimThrough(4).commits()).isOne();
        }
    }

    @Test
    void partitionsWithNoCommitLeftStillKnowWhichTheyAre() throws IOException {
        for (int index = 0; index < 3; index++) {
            try (Recorder log = new Recorder(MachineFolder.of(data, "m~" + index), new Partition(index, 3))) {
                log.load();
            }
        }
        assertThat(Journals.in(data).trim("m", Duration.ZERO).commits()).isEqualTo(3);

        assertThat(Journals.in(backup).copy(Journals.in(data), "m").commits()).isZero();

        assertThatThrownBy(() -> Journals.in(backup).trim("m", Duration.ZERO))
                .hasMessageContaining("it is the backup of");
        Files.move(data.resolve("m%7E2"), data.resolve(".aside"));
        assertThatThrownBy(() -> Journals.in(data).verify("m")).hasMessageContaining("lacks the partitions [m~2]");
    }
}
