package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.JournalInUseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteStoreTest {
    @TempDir
    Path data;

    @ParameterizedTest
    @ValueSource(strings = {"orders", "..", "a/b", "what? 100% #1*"})
    void anyIdIsOneFolderThatReopens(String id) throws IOException {
        MachineFolder folder = MachineFolder.of(data.resolve("my data?x=1#y"), id);
        try (SqliteStore store = SqliteStore.forWriting(folder)) {
            Samples.append(store, 1, 2);
        }

        assertThat(MachineFolder.allIn(folder.data()))
                .map(MachineFolder::machineId)
                .containsExactly(id);
        assertThat(Samples.log(folder)).hasSize(4);
    }

    @Test
    void thereIsOneWriterAtATimeUnderAnyNameAndReadersBesideIt() throws IOException {
        MachineFolder folder = MachineFolder.of(data, "m");
        try (SqliteStore writer = SqliteStore.forWriting(folder)) {
            Samples.append(writer, 1, 1);
            MachineFolder alias = new MachineFolder(Files.createSymbolicLink(data.resolve("alias"), folder.path()));

            for (MachineFolder same : List.of(folder, alias)) {
                assertThatThrownBy(() -> SqliteStore.forWriting(same))
                        .isInstanceOf(JournalInUseException.class)
                        .hasMessageContainingAll(same.journal().toString(), "another machine in this process");
            }
            assertThat(Samples.log(folder)).hasSize(2);
            Samples.append(writer, 2, 2);
        }
        try (SqliteStore next = SqliteStore.forWriting(folder)) {
            assertThat(next.highest()).isEqualTo(2);
        }
    }

    @Test
    void aCommitIsNeverOverwritten() {
        try (SqliteStore store = SqliteStore.forWriting(MachineFolder.of(data, "m"))) {
            store.append(1, new byte[] {1});

            assertThatThrownBy(() -> store.append(1, new byte[] {2})).hasMessageContaining("cannot write commit 1");
            assertThat(store.read(1, 1).get(0).bytes()).containsExactly(1);
        }
    }

    @Test
    void largeCommitsAreReadAFewAtATime() {
        try (SqliteStore store = SqliteStore.forWriting(MachineFolder.of(data, "m"))) {
            for (int sequence = 1; sequence <= 5; sequence++) {
                store.append(sequence, new byte[600_000]);
            }

            assertThat(store.read(1, 5)).hasSize(2);
            assertThat(store.stream(2, Long.MAX_VALUE))
                    .map(CommitStore.Stored::sequence)
                    .containsExactly(2L, 3L, 4L, 5L);
        }
    }

    @Test
    void theCommitThatHoldsAnOffsetIsFound() {
        MachineFolder folder = MachineFolder.of(data, "m");
        try (SqliteStore store = SqliteStore.forWriting(folder);
                JournalReader reader = new JournalReader(folder)) {
            Samples.append(store, 1, 7);

            for (int offset = 0; offset < 14; offset++) {
                assertThat(reader.holding(offset, 7)).as("offset %d", offset).isEqualTo(offset / 2 + 1);
            }
            assertThat(reader.holding(99, 7)).isEqualTo(7);
        }
    }

    @Test
    void theLatestSnapshotIsKeptAndAHalfWrittenOneIsSweptUp() throws IOException {
        MachineFolder folder = MachineFolder.of(data, "m");
        try (SqliteStore store = SqliteStore.forWriting(folder)) {
            Samples.append(store, 1, 2);
            assertThat(store.loadSnapshot()).isEmpty();
            store.saveSnapshot(new CommitStore.Stored(1, new byte[] {1}));
            store.saveSnapshot(new CommitStore.Stored(2, new byte[] {2}));
        }
        Path partial = Files.write(DurableFiles.partial(folder.path()), new byte[] {3});

        try (SqliteStore store = SqliteStore.forWriting(folder)) {
            assertThat(store.loadSnapshot().orElseThrow().bytes()).containsExactly(2);
            assertThat(partial).doesNotExist();
        }
    }
}
