package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
    private static final int COMMITS = 20;

    @TempDir
    Path data;

    /** As a clean stop leaves it. */
    private MachineFolder closed;

    /** As a crash leaves it, with its commits in the write-ahead log. */
    private MachineFolder crashed;

    private Path writeAheadLog;

    @BeforeEach
    void write() throws IOException {
        closed = MachineFolder.of(data, "closed");
        crashed = new MachineFolder(Files.createDirectory(data.resolve("crashed")));
        writeAheadLog = crashed.path().resolve("journal.db-wal");
        try (SqliteStore store = SqliteStore.forWriting(closed)) {
            Samples.append(store, 1, COMMITS);
            for (String file : List.of("journal.db", "journal.db-wal", "journal.head")) {
                Files.copy(closed.path().resolve(file), crashed.path().resolve(file));
            }
        }
    }

    @Test
    void aFlippedByteInACommitIsNamedAndNeverReadPast() throws IOException {
        flip(closed.journal(), "commit-7;");

        assertReadingStopsAt(12, "commit 7 is damaged: its checksum does not match");
    }

    @Test
    void aMissingCommitIsNamed() throws SQLException {
        execute("DELETE FROM commits WHERE sequence = 7");

        assertReadingStopsAt(12, "commit 7 is missing");
    }

    @Test
    void aMisplacedCommitIsNamed() throws SQLException {
        execute("UPDATE commits SET bytes = (SELECT bytes FROM commits WHERE sequence = 9) WHERE sequence = 7");

        assertReadingStopsAt(12, "commit 7 has commit 9 stored in its place");
    }

    @Test
    void aValueThatCannotBeDecodedNamesItsOffset() throws SQLException {
        byte[] soundButSenseless = Envelope.seal(out -> out.writeUTF("no header"));
        execute("UPDATE commits SET bytes = x'" + HexFormat.of().formatHex(soundButSenseless) + "' WHERE sequence = 7");

        assertReadingStopsAt(12, "commit 7 cannot be decoded");
    }

    @Test
    void aMissingLastCommitIsRefused() throws SQLException {
        execute("DELETE FROM commits WHERE sequence = 20");

        assertRefused(closed, "ends at commit 19, but commit 20 was acknowledged");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.001, 0.25, 0.5, 0.8})
    void aTruncatedJournalIsRefused(double kept) throws IOException {
        byte[] left = truncate(closed.journal(), kept);

        assertRefused(closed, "cut short");
        assertThat(closed.journal()).hasBinaryContent(left);
    }

    /** SQLite reads the missing end of a page as zeros. */
    @Test
    void aJournalCutWithinItsLastPageFailsAChecksum() throws IOException {
        // So many that the file ends with a page of commits, and not with the empty tables of the index.
        try (SqliteStore store = SqliteStore.forWriting(closed)) {
            Samples.append(store, COMMITS + 1, 400);
        }
        truncate(closed.journal(), 0.999);

        assertThatThrownBy(() -> Samples.log(closed)).hasMessageMatching("at offset \\d+: commit \\d+ is damaged.*");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.5, 0.999})
    void aTruncatedWriteAheadLogIsRefusedAndLeftAsItIs(double kept) throws IOException {
        byte[] left = truncate(writeAheadLog, kept);

        assertRefused(crashed, "but commit 20 was acknowledged");
        assertThat(writeAheadLog).hasBinaryContent(left);
    }

    @Test
    void deletingTheHeadMarkAcceptsTheLoss() throws IOException {
        flip(writeAheadLog, "commit-7;");
        assertRefused(crashed, "ends at commit 6, but commit 20 was acknowledged");

        Files.delete(crashed.head());

        try (SqliteStore store = SqliteStore.forWriting(crashed)) {
            Samples.append(store, 7, COMMITS);
        }
        assertThat(Samples.log(crashed)).isEqualTo(Samples.log(closed));
    }

    @Test
    void aTornWriteThatWasNeverAcknowledgedIsDropped() throws IOException {
        truncate(writeAheadLog, 0.999);
        try (HeadMark head = new HeadMark(crashed.head())) {
            head.write(COMMITS - 1);
        }

        try (SqliteStore store = SqliteStore.forWriting(crashed)) {
            assertThat(store.highest()).isEqualTo(COMMITS - 1);
        }
    }

    @Test
    void aNewerJournalIsRefusedByName() throws SQLException {
        execute("PRAGMA user_version = 3");

        assertRefused(closed, "has format version 3, and this release of Bowline reads up to version 2");
    }

    @Test
    void anotherApplicationsDatabaseIsRefused() throws SQLException, IOException {
        execute("PRAGMA application_id = 0");
        Files.delete(closed.head());

        assertRefused(closed, "is not a Bowline journal");
    }

    private void assertReadingStopsAt(int offset, String cause) {
        List<Tuple> read = new ArrayList<>();
        try (JournalReader journal = new JournalReader(closed)) {
            assertThatThrownBy(() -> Samples.read(journal, read::add))
                    .isInstanceOf(DamagedJournalException.class)
                    .hasMessageStartingWith("at offset " + offset + ": " + cause);
        }
        assertThat(read).isEqualTo(Samples.log(crashed).subList(0, offset));
    }

    /** Twice for writing, since a refusal must give the lock back. */
    private static void assertRefused(MachineFolder folder, String cause) {
        for (boolean writes : List.of(true, true, false)) {
            assertThatThrownBy(() -> (writes ? SqliteStore.forWriting(folder) : SqliteStore.forReading(folder)).close())
                    .isInstanceOf(DamagedJournalException.class)
                    .hasMessageContainingAll(folder.journal().toString(), cause);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + closed.journal());
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Wherever the text is, since SQLite leaves stale copies of rows that it moves. */
    private static void flip(Path file, String text) throws IOException {
        String bytes = Files.readString(file, ISO_8859_1);
        Files.writeString(file, bytes.replace(text, (char) (text.charAt(0) ^ 1) + text.substring(1)), ISO_8859_1);
    }

    private static byte[] truncate(Path file, double kept) throws IOException {
        byte[] left = Arrays.copyOf(Files.readAllBytes(file), (int) (Files.size(file) * kept));
        Files.write(file, left);
        return left;
    }
}
