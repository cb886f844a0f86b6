package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.bowline.app.Cli;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.SqliteStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyAndBackupTest {
    private Harbour harbour;
    private Path copy;

    @BeforeEach
    void copy(@TempDir Path scratch) throws IOException {
        harbour = Harbour.copyInto(scratch);
        copy = scratch.resolve("copy");
    }

    @Test
    void aSoundMachineAndItsBackupVerifyAlike() throws IOException {
        assertThat(backup().succeeded().err()).isEmpty();

        for (Path data : List.of(harbour.data(), copy)) {
            Cli verify = Cli.run("verify", "--data", data).succeeded();
            assertThat(verify.out()).contains("harbour is sound: 26 tuples in 8 commits, 1 blob");
            assertThat(verify.err()).isEmpty();
        }
        assertThat(Cli.log(copy)).isEqualTo(harbour.log());
    }

    @Test
    void aDamagedCommitIsNamedAndNotBackedUp() throws Exception {
        harbour.damageCommit(2);

        verify().failed(1, "at offset 4: commit 2 is damaged");
        backup().failed(1, "at offset 4: commit 2 is damaged");
        assertThat(copy).isEmptyDirectory();
    }

    @Test
    void aDamagedBlobIsNamedAndTheRestIsStillBackedUp() throws IOException {
        Files.writeString(harbour.blob(), "changed");

        verify().failed(1, "offset 15", Harbour.BLOB, "its content has changed");
        backup().failed(1, "offset 15", Harbour.BLOB, "lacks 1 blob", "is kept");
        assertThat(Cli.log(copy)).isEqualTo(harbour.log());
    }

    @Test
    void aCommitThatReplayDoesNotGiveIsNamed() throws IOException {
        appendAComplaintThatNoKnotHeard(Rules.TODAY);

        verify().failed(1, "knot complained diverges from the log at offset 26");
        assertThat(backup().succeeded().err()).contains("warning: knot complained diverges");
    }

    @Test
    void underEarlierRulesThatIsOnlyAWarning() throws IOException {
        appendAComplaintThatNoKnotHeard(Rules.TODAY - 1);

        for (Cli command : List.of(verify(), backup())) {
            assertThat(command.succeeded().err().lines())
                    .singleElement(STRING)
                    .contains("warning: the log stands", "offset 26", "refund", "that the log lacks");
        }
    }

    private void appendAComplaintThatNoKnotHeard(int rules) throws IOException {
        Entry complaint = Entry.bare(harbour.log().get(22).emission().at(26), Harbour.WRITTEN);
        List<Wave> waves = List.of(new Wave(List.of(complaint), 1));
        Commit commit = new Commit(new CommitStamp(9, "epoch", false), rules, 26, waves, List.of(), 0, null);
        try (SqliteStore store = SqliteStore.forWriting(MachineFolder.of(harbour.data(), "harbour"))) {
            store.append(9, CommitCodec.encode(commit));
        }
    }

    @Test
    void aBackupOverwritesNothing() throws IOException {
        backup().succeeded();

        backup().failed(2, "exists already");
        Cli.run("backup", "--data", harbour.data(), "--to", harbour.jsonl()).failed(2, "log.jsonl is not a folder");
        assertThat(copy.toFile().list()).containsExactly("harbour");
        assertThat(Cli.log(copy)).isEqualTo(harbour.log());
    }

    @Test
    void aFolderWithNoJournalIsBadInputAndIsNotCreated() {
        Cli.run("verify", "--data", copy).failed(2, "there is no journal here");

        assertThat(copy).doesNotExist();
    }

    private Cli verify() {
        return Cli.run("verify", "--data", harbour.data());
    }

    private Cli backup() {
        return Cli.run("backup", "--data", harbour.data(), "--to", copy);
    }
}
