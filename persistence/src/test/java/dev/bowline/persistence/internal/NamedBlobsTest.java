package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.BlobStore;
import dev.bowline.core.Emission;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamedBlobsTest {
    private static final String ABSENT = "ab".repeat(32);

    private final NamedBlobs named = new NamedBlobs();
    private final List<byte[]> copied = new ArrayList<>();
    private long offset;

    @TempDir
    Path machine;

    private Path folder;

    @BeforeEach
    void makeFolder() throws IOException {
        folder = Files.createDirectory(machine.resolve("blobs"));
    }

    @Test
    void aUsersValueOfTheSameShapeIsNoMissingBlob() {
        note("k", "uploaded", "{'file': %s}", ABSENT);
        request("scan#1", "'function': 'scan'");
        note("k", "done", "{'bindId': 'scan', 'uid': 'scan#1', 'result': %s}", ABSENT);
        request("map#1", "'graph': {}");
        note("other", "done", "{'bindId': 'map', 'uid': 'map#1', 'result': %s}", ABSENT);
        note("k", "uploaded", "{'bindId': 'map', 'uid': 'map#1', 'result': %s}", ABSENT);
        note("k", "done", "{'bindId': 'map', 'uid': 'map#1', 'result': {}, 'carried': %s}", ABSENT);
        note("k", "done", "{'bindId': 'map', 'uid': 'map#1', 'result': %s}", ABSENT);

        assertThat(check()).isEqualTo(new NamedBlobs.Checked(0, List.of()));
    }

    @Test
    void aGraphsBlobIsMissedWhoeverNamedItFirstAndWhereverItsAnswerGoes() {
        note("k", "uploaded", "{'file': %s}", ABSENT);
        request("map#1", "'graph': {}");
        note("k", "service.failed", "{'bindId': 'map', 'uid': 'map#1'}");
        note("other", "done", "{'bindId': 'map', 'uid': 'map#1', 'requestKey': 'k', 'result': {'z': %s}}", ABSENT);

        assertThat(check().problems()).containsExactly("offset 3: the blob " + ABSENT + " is missing");
    }

    @Test
    void aGraphsBlobIsMissedInAnAnswerThatGoesToAnotherPartition() {
        named.beginLog("m~1: ");
        request("map#1", "'graph': {}");
        note(
                "k",
                "sys.forwarded",
                "{'partition': 0, 'key': 'other', 'factType': 'done',"
                        + " 'data': {'bindId': 'map', 'uid': 'map#1', 'requestKey': 'k', 'result': {'z': %s}}}",
                ABSENT);

        assertThat(check().problems()).containsExactly("m~1: offset 1: the blob " + ABSENT + " is missing");
    }

    @Test
    void aBlobThatAUserStoredIsCopiedAndChecked() throws IOException {
        String digest = new FileBlobStore(new MachineFolder(machine)).put(new byte[] {7});
        note("k", "uploaded", "{'file': %s}", digest);

        assertThat(check()).isEqualTo(new NamedBlobs.Checked(1, List.of()));
        assertThat(copied).containsExactly(new byte[] {7});

        Files.writeString(folder.resolve(digest.substring(0, 2)).resolve(digest), "changed");
        assertThat(check().problems()).singleElement().asString().endsWith("its content has changed");
    }

    @Test
    void aStoreThatIsAwaySaysNothingOfItsBlobs() {
        note("k", "uploaded", "{'file': %s}", ABSENT);
        BlobStore away = new BlobStore() {
            @Override
            public String put(byte[] content) {
                throw new AssertionError("a check writes nothing");
            }

            @Override
            public byte[] get(String digest) {
                throw new StorageUnavailableException("no connection to spare", new IOException());
            }
        };

        assertThatThrownBy(() -> named.readFrom(away, copied::add)).isInstanceOf(StorageUnavailableException.class);
    }

    private void request(String uid, String service) {
        note("k", "service.request", "{'uid': '" + uid + "', " + service + ", 'emit': {'writes': 'done'}}");
    }

    private void note(String key, String type, String data, String digest) {
        note(key, type, data.replace("%s", "{'kind': 'pdf', 'blob': '" + digest + "'}"));
    }

    private void note(String key, String type, String data) {
        named.note(Emission.fact(key, type, Json.parse(data.replace('\'', '"'))).at(offset++));
    }

    private NamedBlobs.Checked check() {
        return named.readFrom(new FileBlobStore(new MachineFolder(machine)), copied::add);
    }
}
