package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalsTest {
    @TempDir
    Path data;

    @TempDir
    Path elsewhere;

    @Test
    void aCopyHasTheCheckpointAndTheBlobsAndIsNeverOverwritten() {
        Journals.in(data).importLog("m", logWithAnotherKey()::forEach, null, null);
        MachineFolder folder = MachineFolder.of(data, "m");
        String digest = folder.blobs().put(new byte[] {1});
        try (Recorder machine = new Recorder(folder);
                Journal source = Journals.in(data).open("m")) {
            assertThat(source.verify().overruled()).isNotEmpty();
            machine.emit("k", "noted", Map.of("array", Map.of("blob", digest, "kind", "raster")));

            Verification found = Journals.in(elsewhere).copy(source);

            assertThat(found).isEqualTo(source.verify());
            assertThat(found.blobs()).isEqualTo(1);
            assertThat(found.badBlobs()).isEmpty();
            assertThat(found.overruled())
                    .as("nothing behind the checkpoint is derived again")
                    .isEmpty();
            assertThat(Samples.log(MachineFolder.of(elsewhere, "m"))).isEqualTo(Samples.log(folder));
            assertThatThrownBy(() -> Journals.in(elsewhere).copy(source)).hasMessageContaining("exists already");
        }
    }

    @Test
    void aMovedMachineCannotStartWhereItWas() {
        MachineFolder folder = Released.copy("orders", data);

        Journals.in(elsewhere).move(data, "m");

        assertThat(Samples.log(MachineFolder.of(elsewhere, "m"))).isEqualTo(Released.log("orders"));
        assertThatThrownBy(() -> SqliteStore.forWriting(folder)).hasMessageContaining("moved to " + elsewhere);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "old-rules"})
    void aReleasedLogIsImportedWhole(String name) {
        List<Tuple> log = Released.log(name);

        Verification found = Journals.in(data).importLog("m", log::forEach, null, null);

        assertThat(Samples.log(MachineFolder.of(data, "m"))).isEqualTo(log);
        assertThat(found.diverged()).isEmpty();
    }

    @Test
    void anImportLetsTheLogWinAndSaysWhere() {
        Verification found = Journals.in(data).importLog("m", logWithAnotherKey()::forEach, null, null);

        assertThat(Samples.log(MachineFolder.of(data, "m"))).isEqualTo(logWithAnotherKey());
        assertThat(found.diverged()).isEmpty();
        assertThat(found.overruled()).anyMatch(line -> line.contains("offset 12"));
    }

    /** Its last tuple is on a key that no rules would derive. */
    private static List<Tuple> logWithAnotherKey() {
        List<Tuple> log = new ArrayList<>(Released.log("old-rules").subList(0, 13));
        log.set(12, new Tuple(12, Kind.FACT, "another", log.get(12).payload()));
        return log;
    }

    @Test
    void anImportEndsAtAWaveOrLeavesNothing() {
        List<Tuple> log = Released.log("old-rules");
        Journals journals = Journals.in(data);

        assertThatThrownBy(() -> journals.importLog("m", log::forEach, 11L, null))
                .hasMessage("offset 11 is inside a wave; the wave before it ends at offset 9");
        assertThatThrownBy(() -> journals.importLog("m", log::forEach, 54L, null))
                .hasMessage("the log has no offset 54");
        assertThatThrownBy(() -> journals.importLog("m", List.of(log.get(0), log.get(2))::forEach, null, null))
                .hasMessage("expected offset 1 but found 2");
        assertThat(data).isEmptyDirectory();

        for (long until : List.of(9L, 12L, 53L)) {
            assertThat(journals.importLog("m" + until, log::forEach, until, null)
                            .tuples())
                    .isEqualTo(until + 1);
            assertThat(Samples.log(MachineFolder.of(data, "m" + until))).isEqualTo(log.subList(0, (int) until + 1));
        }
    }

    @Test
    void verifyNamesADamagedBlobAndAKnotThatDiverges() throws IOException {
        String digest = MachineFolder.of(data, "m").blobs().put(new byte[] {1});
        Files.writeString(data.resolve("m/blobs/" + digest.substring(0, 2) + "/" + digest), "changed");
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"));
                Journal journal = Journals.in(data).open("m")) {
            machine.load();
            machine.emit("k", "noted", Map.of("array", Map.of("blob", digest, "kind", "raster")));
            assertThat(journal.verify().diverged()).isEmpty();
            machine.format = commit -> {
                Wave wave = commit.waves().get(0);
                return CommitCodec.encode(
                        commit.withWaves(List.of(wave.withEntries(wave.entries().subList(0, 1)))));
            };
            machine.emit("k", "add", Map.of("n", 1));

            Verification found = journal.verify();

            assertThat(found.badBlobs()).singleElement().asString().startsWith("offset 10: ");
            assertThat(found.diverged()).containsExactly("knot total diverges from the log at offset 11");
        }
    }

    @Test
    void verifyFindsDamageBehindTheCheckpoint() {
        try (Recorder machine = new Recorder(Released.copy("orders", data));
                Journal journal = Journals.in(data).open("m")) {
            machine.emit("k", "noted", Map.of());
            machine.store.replace(List.of(new CommitStore.Stored(1, new byte[9])));

            assertThatThrownBy(journal::verify)
                    .hasMessage("at offset 0: commit 1 is damaged: its checksum does not match");
        }
    }

    @Test
    void newerRulesAreRefusedByName() {
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"));
                Journal journal = Journals.in(data).open("m")) {
            machine.format = commit -> CommitCodec.encode(
                    new Commit(commit.stamp(), Rules.TODAY + 1, 0, commit.waves(), List.of(), 0, null));
            machine.load();

            for (Runnable use : List.<Runnable>of(
                    journal::verify,
                    () -> journal.explain(null),
                    () -> Journals.in(elsewhere).copy(journal))) {
                assertThatThrownBy(use::run)
                        .isInstanceOf(DamagedJournalException.class)
                        .hasMessageContaining(
                                "commit 1 was derived by rules " + (Rules.TODAY + 1) + " of a newer release");
            }
            assertThat(elsewhere).isEmptyDirectory();
        }
    }
}
