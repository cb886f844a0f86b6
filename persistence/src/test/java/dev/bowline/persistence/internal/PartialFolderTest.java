package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartialFolderTest {
    @TempDir
    Path data;

    @Test
    void anImportClearsWhatDeadProcessesLeftAndNothingElse() throws IOException {
        Path killed = DurableFiles.partial(data);
        Files.writeString(Files.createDirectories(killed.resolve("machine")).resolve("journal.db"), "half");
        Path killedAtOnce = Files.createDirectory(DurableFiles.partial(data));
        Files.setLastModifiedTime(killedAtOnce, FileTime.fromMillis(0));
        Path aboutToBeLocked = Files.createDirectory(DurableFiles.partial(data));
        Path usersOwn = Files.createDirectories(data.resolve(".notes.partial/monday"));

        try (PartialFolder live = new PartialFolder(MachineFolder.of(data, "other"))) {
            Files.createDirectory(live.machine().path());

            Journals.in(data).importLog("m", Released.log("old-rules").subList(0, 3)::forEach, null, null);

            assertThat(live.machine().path()).exists();
        }
        assertThat(DurableFiles.partialsIn(data)).containsExactly(aboutToBeLocked);
        assertThat(usersOwn).exists();
    }

    @Test
    void aWriterClearsAHalfWrittenBlobAndAKilledImport() throws IOException {
        MachineFolder folder = MachineFolder.of(data, "m");
        String digest = folder.blobs().put(new byte[] {1});
        Path partial = Files.createFile(DurableFiles.partial(folder.blobFolder()));
        Path killed = DurableFiles.partial(data);
        Files.createDirectories(killed.resolve("machine"));

        SqliteStore.forWriting(folder).close();

        assertThat(partial).doesNotExist();
        assertThat(killed).doesNotExist();
        assertThat(folder.blobs().get(digest)).containsExactly(1);
    }
}
