package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RebuildTest {
    @TempDir
    Path data;

    @Test
    void aSnapshotSparesTheCommitsBeforeIt() {
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"))) {
            machine.load();
            machine.emit("k", "a", Map.of());
            machine.emit("q", "question", Map.of());
            CommitStore.Stored snapshot = machine.snapshot();
            machine.emit("k", "b", Map.of());
            assertRebuilds(machine, null);
            deleteBefore(3, machine);

            Rebuild rebuild = assertRebuilds(machine, snapshot);

            assertThat(rebuild.snapshotBytes()).isEqualTo(snapshot.bytes().length);
            assertThat(rebuild.replayedBytes()).isEqualTo(machine.commits.get(3).weight());
            assertThatThrownBy(() -> assertRebuilds(machine, null)).hasMessage("at offset 0: commit 1 is missing");
        }
    }

    @Test
    void recoveryNeverGoesBehindTheCheckpointEvenForASnapshot() {
        try (Recorder machine = new Recorder(Released.copy("old-rules", data))) {
            CommitStore.Stored before = machine.snapshot();
            machine.emit("new", "a", Map.of());
            long checkpoint = machine.last();
            machine.emit("new", "b", Map.of());
            deleteBefore(checkpoint, machine);

            for (CommitStore.Stored snapshot : Arrays.asList(null, before)) {
                Rebuild rebuild = assertRebuilds(machine, snapshot);

                assertThat(rebuild.snapshotBytes()).isZero();
                assertThat(rebuild.snapshotProblem()).isEmpty();
                assertThat(rebuild.overruled()).isEmpty();
                assertThat(rebuild.replayedBytes())
                        .isEqualTo(machine.commits.get(1).weight());
            }
            assertThat(assertRebuilds(machine, machine.snapshot()).replayedBytes())
                    .isZero();
        }
    }

    @Test
    void aSnapshotOfVersionOneIsPassedOverInPeace() {
        try (Recorder machine = new Recorder(Released.copy("orders", data))) {
            Rebuild rebuild =
                    assertRebuilds(machine, machine.store.loadSnapshot().orElseThrow());

            assertThat(machine.state.log().nextOffset())
                    .isEqualTo(Released.log("orders").size());
            assertThat(rebuild.snapshotBytes()).isZero();
            assertThat(rebuild.snapshotProblem()).isEmpty();
            assertThat(Snapshot.problemIn(machine.journal)).isEmpty();
        }
    }

    @Test
    void aForeignDamagedOrMisnumberedSnapshotIsNamedAndNotUsed() {
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"));
                Recorder other = new Recorder(MachineFolder.of(data, "other"))) {
            machine.load();
            other.load();
            machine.emit("k", "a", Map.of());
            other.emit("k", "b", Map.of());
            byte[] own = machine.snapshot().bytes();

            Map.of(
                            other.snapshot(),
                            "another journal",
                            new CommitStore.Stored(1, own),
                            "another journal",
                            new CommitStore.Stored(2, Arrays.copyOf(own, own.length - 1)),
                            "checksum")
                    .forEach((snapshot, problem) -> {
                        machine.store.saveSnapshot(snapshot);

                        assertThat(assertRebuilds(machine, snapshot)
                                        .snapshotProblem()
                                        .orElse(""))
                                .contains(problem);
                        assertThat(Snapshot.problemIn(machine.journal).orElse(""))
                                .contains(problem);
                    });
        }
    }

    @Test
    void thePastIsAsItWasOnEitherSideOfASnapshotAndACheckpoint() {
        try (Recorder machine = new Recorder(Released.copy("old-rules", data))) {
            TreeMap<Long, List<Row>> after = new TreeMap<>();
            for (int n = 0; n < 6; n++) {
                machine.emit("k" + n / 2, n % 2 == 0 ? "a" : "b", Map.of("n", n));
                after.put(machine.state.log().nextOffset() - 1, rowsOf(machine.state));
                if (n == 2) {
                    machine.store.saveSnapshot(machine.snapshot());
                }
            }

            for (Commit commit : machine.journal
                    .commits(1, machine.last())
                    .map(StoredCommit::decode)
                    .toList()) {
                for (Wave wave : commit.waves()) {
                    for (long offset : List.of(wave.firstOffset(), wave.nextOffset() - 1)) {
                        MachineState past = Rebuild.stateAt(
                                machine.journal, Strategies.standard(), offset, machine.last(), Long.MAX_VALUE);

                        assertThatThrownBy(() -> Rebuild.stateAt(
                                        machine.journal,
                                        Strategies.standard(),
                                        offset,
                                        machine.last(),
                                        past.footprint() - 1))
                                .hasMessageContaining("the heap has to spare");
                        assertThat(past.log().nextOffset()).isEqualTo(wave.nextOffset());
                        if (commit.rules() == Rules.TODAY) {
                            assertThat(rowsOf(past))
                                    .containsExactlyInAnyOrderElementsOf(
                                            after.ceilingEntry(offset).getValue());
                        }
                    }
                }
            }
        }
    }

    private Rebuild assertRebuilds(Recorder machine, CommitStore.Stored snapshot) {
        try (JournalReader journal = new JournalReader(MachineFolder.of(data, "m"))) {
            Rebuild rebuild =
                    new Rebuild(journal, Strategies.standard(), 1, Optional.ofNullable(snapshot), machine.last());
            assertThat(rowsOf(rebuild.replayTo(machine.last(), change -> {})))
                    .containsExactlyInAnyOrderElementsOf(rowsOf(machine.state));
            return rebuild;
        }
    }

    private static List<Row> rowsOf(MachineState state) {
        return Samples.rows(state.cut().orElseThrow());
    }

    private static void deleteBefore(long sequence, Recorder machine) {
        machine.store.write(sql -> sql.execute("DELETE FROM commits WHERE sequence < ?", sequence));
    }
}
