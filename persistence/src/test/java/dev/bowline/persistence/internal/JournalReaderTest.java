package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalReaderTest {
    private static final List<String> KEYS = Arrays.asList(null, "", "a", "b");

    @TempDir
    Path data;

    /** The sizes are in waves. A commit has none if it only moves a bookmark. */
    @ParameterizedTest
    @ValueSource(strings = {"1", "3 1 150 2 1", "0 0 2 0 0 1 3 0", "2 0 1 1 1 1 1 1 0 1 1 1 1 1 1 1 1 1"})
    void everyWayOfReadingAgreesWithTheLog(String sizes) {
        Random random = new Random(1);
        RandomCommits source = new RandomCommits(random, () -> KEYS.get(random.nextInt(KEYS.size())));
        List<Commit> commits = Stream.of(sizes.split(" "))
                .map(size -> source.next(Integer.parseInt(size)))
                .toList();
        List<Entry> log = commits.stream().flatMap(Commit::entries).toList();
        long last = commits.size();
        MachineFolder folder = MachineFolder.of(data, "m");
        try (SqliteStore store = SqliteStore.forWriting(folder);
                JournalReader journal = new JournalReader(folder)) {
            commits.forEach(commit -> store.append(commit.sequence(), CommitCodec.encode(commit)));
            StoredHistory history = new StoredHistory(journal, Strategies.standard(), last);

            for (int i = 0; i < log.size(); i += 1 + log.size() / 50) {
                Entry entry = log.get(i);
                long offset = entry.offset();
                String key = entry.tuple().key();
                List<Entry> onKey = log.stream()
                        .filter(other -> Objects.equals(key, other.tuple().key()))
                        .toList();
                long holding = journal.holding(offset, last);

                assertThat(commits.get((int) holding - 1).entries()).contains(entry);
                assertThat(history.at(offset)).isEqualTo(entry);
                assertThat(journal.entries(holding, last, offset).toList())
                        .isEqualTo(log.subList((int) offset, log.size()));
                assertThat(history.onKey(key, offset, offset + 9).toList())
                        .isEqualTo(onKey.stream()
                                .filter(other -> other.offset() >= offset && other.offset() < offset + 9)
                                .toList());
                assertThat(journal.backwards(key, offset, last).toList())
                        .isEqualTo(Samples.backFrom(offset, key == null ? log : onKey));
            }
            for (long outside : List.of(-1L, (long) log.size())) {
                assertThatThrownBy(() -> history.at(outside)).hasMessage("the log has no offset " + outside);
            }
            assertThat(journal.backwards(null, Long.MAX_VALUE, last)).hasSameSizeAs(log);
        }
    }

    @Test
    void anEmptyJournalHasNothing() {
        try (Recorder recorder = new Recorder(MachineFolder.of(data, "m"));
                Journal journal = Journals.in(data).open("m")) {
            assertThat(recorder.journal.backwards("a", 5, 0)).isEmpty();
            assertThat(recorder.journal.backwards(null, 5, 0)).isEmpty();
            List<Tuple> read = new ArrayList<>();
            assertThat(journal.read(0, "a", read::add)).isZero();
            assertThat(read).isEmpty();
            assertThat(journal.verify().tuples()).isZero();
            assertThatThrownBy(() -> journal.causes(0)).hasMessage("the log has no offset 0");
        }
    }

    /** After a restart, each open request is read back by its offset. */
    @Test
    void anOldCommitThatCannotBeMigratedIsDecodedOnceForAllItsTuples() {
        MachineFolder folder = Released.copy("orders", data);
        try (WatchedStore store = new WatchedStore(folder)) {
            CommitSource plugin = new CommitSource() {
                @Override
                public List<CommitStore.Stored> read(long from, long to) {
                    return store.read(from, to);
                }

                @Override
                public long highest() {
                    return store.highest();
                }

                @Override
                public Optional<CommitStore.Stored> loadSnapshot() {
                    return Optional.empty();
                }

                @Override
                public void close() {}
            };
            try (JournalReader journal = new JournalReader("m", plugin, folder.blobs())) {
                assertThat(LongStream.range(0, 5)
                                .mapToObj(offset -> journal.entry(1, offset).tuple()))
                        .isEqualTo(Released.log("orders").subList(0, 5));
                assertThat(store.commitsRead).isEqualTo(1);
            }
        }
    }
}
