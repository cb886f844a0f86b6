package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Permissions do not bind every user who runs tests, so the reader is told that it may create no files. */
class ReadOnlyFolderTest {
    @TempDir
    Path data;

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    private void runMachine(long from, long to) {
        try (SqliteStore writer = SqliteStore.forWriting(folder())) {
            Samples.append(writer, from, to);
        }
    }

    @Test
    void aStoppedJournalIsReadWithNoNewFilesAndFollowedOnceItsMachineRunsAgain() {
        runMachine(1, 2);

        try (SqliteStore reader = SqliteStore.forReading(folder(), false)) {
            assertThat(reader.read(1, 9)).hasSize(2);
            assertThat(List.of(folder().writeAhead(), folder().sharedMemory())).noneMatch(Files::exists);

            runMachine(3, 3);
            assertThat(reader.highest()).isEqualTo(3);

            try (SqliteStore writer = SqliteStore.forWriting(folder())) {
                for (long sequence = 4; sequence <= 5; sequence++) {
                    Samples.append(writer, sequence, sequence);
                    assertThat(reader.highest()).isEqualTo(sequence);
                }
            }
        }
    }

    @Test
    void aReadDuringWhichAMachineRanIsDoneAgain() {
        runMachine(1, 2);
        AtomicBoolean ran = new AtomicBoolean();

        try (SqliteStore reader = SqliteStore.forReading(folder(), false)) {
            long count = reader.read(sql -> {
                long found = sql.number("SELECT count(*) FROM commits");
                if (!ran.getAndSet(true)) {
                    runMachine(3, 4);
                }
                return found;
            });

            assertThat(count).isEqualTo(4);
        }
    }

    @Test
    void commitsThatAreOnlyInTheWriteAheadLogAreReadWithoutItsIndex() throws IOException {
        MachineFolder killed = new MachineFolder(Files.createDirectory(data.resolve("killed")));
        try (SqliteStore writer = SqliteStore.forWriting(folder())) {
            Samples.append(writer, 1, 3);
            Files.copy(folder().journal(), killed.journal());
            Files.copy(folder().writeAhead(), killed.writeAhead());
        }
        ReadOnlyFolder before = ReadOnlyFolder.look(killed);

        try (SqliteStore reader = SqliteStore.forReading(killed, false)) {
            assertThat(reader.read(1, 9)).hasSize(3);
        }

        assertThat(ReadOnlyFolder.look(killed)).isEqualTo(before);
    }
}
