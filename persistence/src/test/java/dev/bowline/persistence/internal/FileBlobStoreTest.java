package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileBlobStoreTest {
    private static final byte[] ABC = "abc".getBytes(UTF_8);

    /** From FIPS 180. */
    private static final String DIGEST = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @TempDir
    Path machine;

    private Path folder;

    @BeforeEach
    void makeFolder() throws IOException {
        folder = Files.createDirectory(machine.resolve("blobs"));
    }

    @Test
    void aBlobIsOnePlainFileNamedByItsContent() {
        assertThat(new FileBlobStore(new MachineFolder(machine)).put(ABC)).isEqualTo(DIGEST);
        assertThat(new FileBlobStore(new MachineFolder(machine)).put(ABC)).isEqualTo(DIGEST);

        assertThat(new FileBlobStore(new MachineFolder(machine)).get(DIGEST)).isEqualTo(ABC);
        assertThat(folder.resolve("ba").toFile().list()).containsExactly(DIGEST);
        assertThat(folder.resolve("version")).hasContent("1");
    }

    @Test
    void aChangedBlobIsRefusedUntilItIsPutAgain() throws IOException {
        BlobStore blobs = new FileBlobStore(new MachineFolder(machine));
        blobs.put(ABC);
        Files.writeString(folder.resolve("ba").resolve(DIGEST), "abd");

        assertThatThrownBy(() -> blobs.get(DIGEST)).hasMessageContainingAll(DIGEST, "its content has changed");
        assertThat(blobs.get(blobs.put(ABC))).isEqualTo(ABC);
    }

    @Test
    void aMissingBlobIsNamedAndAPathIsNoDigest() {
        BlobStore blobs = new FileBlobStore(new MachineFolder(machine));

        assertThatThrownBy(() -> blobs.get(DIGEST)).hasMessage("the blob " + DIGEST + " is missing");
        assertThatThrownBy(() -> blobs.get("./version")).hasMessageContaining("64 hexadecimal digits");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aNewerVersionIsRefusedByName() throws IOException {
        Files.writeString(folder.resolve("version"), "2\n");

        assertThatThrownBy(() -> new FileBlobStore(new MachineFolder(machine)))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessage(folder + " has format version 2, and this release of Bowline reads version 1");
    }
}
