package dev.bowline.gpu.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    private static final byte[] BINARY = {1, 2, 3, 4};

    @TempDir
    Path folder;

    @Test
    void aFileThatIsCutShortOrChangedOrAnothersIsNotRead() throws IOException {
        KernelCache cache = KernelCache.open(folder).orElseThrow();
        cache.write("a", BINARY);
        byte[] whole = Files.readAllBytes(cache.file("a"));

        for (int i = 0; i < whole.length; i++) {
            byte[] changed = whole.clone();
            changed[i] ^= 1;
            for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, i))) {
                Files.write(cache.file("a"), damaged);
                assertThat(cache.read("a")).isEmpty();
            }
        }
        Files.write(cache.file("b"), whole);
        assertThat(cache.read("b")).isEmpty();

        cache.write("a", BINARY);
        assertThat(KernelCache.open(folder).orElseThrow().read("a")).contains(BINARY);
    }

    @Test
    void pastItsLimitItDropsItsOwnLeastRecentlyUsedFiles() throws IOException {
        KernelCache cache = KernelCache.open(folder, 2500).orElseThrow();
        cache.write("used", new byte[1000]);
        cache.write("idle", new byte[1000]);
        Path notes = Files.write(folder.resolve("notes.kernel"), new byte[5000]);
        Path abandoned = Files.write(Path.of(cache.file("killed") + "123.tmp"), new byte[10]);
        List<Path> oldestFirst = List.of(notes, abandoned, cache.file("used"), cache.file("idle"));
        for (Path file : oldestFirst) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(10_000L * oldestFirst.indexOf(file)));
        }

        cache.read("used");
        cache.write("new", new byte[1000]);

        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left).containsExactlyInAnyOrder(notes, cache.file("used"), cache.file("new"));
        }
    }

    @Test
    void itsFolderIsPrivateAndOneThatIsNotIsRefused() throws IOException {
        Path kernels = folder.resolve("bowline/kernels");
        assertThat(KernelCache.open(kernels)).isPresent();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(kernels)))
                .isEqualTo("rwx------");

        for (String shared : List.of("rwxrwx---", "rwx---rwx")) {
            Files.setPosixFilePermissions(kernels, PosixFilePermissions.fromString(shared));
            assertThat(KernelCache.open(kernels)).isEmpty();
        }
    }

    @Test
    void aFolderThatCannotBeMadeOrVanishesIsNoError() throws IOException {
        assertThat(KernelCache.open(Files.createFile(folder.resolve("file")).resolve("kernels")))
                .isEmpty();

        KernelCache cache = KernelCache.open(folder.resolve("gone")).orElseThrow();
        Files.delete(folder.resolve("gone"));
        cache.write("a", BINARY);
        assertThat(cache.read("a")).isEmpty();
    }
}
