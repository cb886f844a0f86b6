package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.reading.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is left in a folder's files. SQLite's {@code secure_delete} alone fails these, as it leaves copies of rows that it moves. */
class TrimmedBytesTest {
    private static final Pattern MARK = Pattern.compile("<#(\\d+)>");

    @TempDir
    Path data;

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    private Set<Long> marksOnDisk() throws IOException {
        Set<Long> marks = new HashSet<>();
        for (Path file : List.of(folder().journal(), folder().writeAhead())) {
            MARK.matcher(Files.readString(file, ISO_8859_1))
                    .results()
                    .forEach(mark -> marks.add(Long.valueOf(mark.group(1))));
        }
        return marks;
    }

    private static String marked(long number, Random random) {
        return ("<#" + number + ">").repeat(1 + random.nextInt(random.nextInt(9) == 0 ? 3000 : 40));
    }

    @Test
    void noByteOfARemovedCommitStays() throws IOException {
        Random random = new Random(1);
        try (SqliteStore store = SqliteStore.forWriting(folder())) {
            long removed = 0;
            for (int round = 0; round < 25; round++) {
                long first = store.highest() + 1;
                long last = first + random.nextInt(200);
                store.fill(commits -> LongStream.rangeClosed(first, last)
                        .forEach(n -> commits.accept(
                                new CommitStore.Stored(n, marked(n, random).getBytes(UTF_8)))));
                removed = Math.min(last, removed + 1 + random.nextInt(170));
                LogStart start = new LogStart(Samples.stamp(removed), removed, Samples.TIME);
                try (TrimSession session = store.beginTrim()) {
                    new TrimTables(session, "").moveStart(start);
                    session.deleteCommits(start);
                    session.reclaim();
                }
                assertThat(marksOnDisk()).allMatch(mark -> mark >= start.commit());
                assertThat(store.stream(1, last).count()).isEqualTo(last - removed);
            }
        }
    }

    @Test
    void noByteOfARequestThatIsNoLongerKeptStays() throws IOException {
        Random random = new Random(1);
        try (SqliteStore store = SqliteStore.forWriting(folder());
                TrimSession session = store.beginTrim()) {
            KeptRequests requests = new TrimTables(session, "").requests();
            TreeMap<Long, Entry> kept = new TreeMap<>();
            for (long from = 0; from < 3000; from += 300) {
                LongStream.range(from, from + 300)
                        .forEach(n -> kept.put(
                                n,
                                Entry.bare(
                                        Emission.fact("k", "asked", Map.of("text", marked(n, random)))
                                                .at(n),
                                        Samples.TIME)));
                requests.store(kept.tailMap(from).values().stream());
                kept.keySet().removeIf(offset -> random.nextInt(3) == 0);
                requests.keepOnly(
                        kept.keySet().stream().mapToLong(Long::longValue).toArray());
                session.reclaim();

                assertThat(marksOnDisk()).allMatch(kept::containsKey);
            }
            assertThat(requests.all()).containsExactlyElementsOf(kept.values());
            assertThat(requests.at(kept.lastKey())).contains(kept.lastEntry().getValue());
        }
    }

    @Test
    void theFileShrinksWhileItIsOpen() throws IOException {
        try (Recorder machine = new Recorder(folder())) {
            for (int commit = 1; commit <= 6; commit++) {
                machine.emit("k", "noted", Map.of("text", "x".repeat(1 << 20)));
            }

            machine.trimThrough(5);

            assertThat(Files.size(folder().journal())).isBetween(1L << 20, 3L << 19);
            assertThat(folder().writeAhead()).isEmptyFile();
        }
    }

    @Test
    void aSnapshotThatATrimPassesIsNotSavedWhetherItComesBeforeDuringOrAfter() throws IOException {
        try (Recorder machine = new Recorder(folder())) {
            machine.emit("k", "noted", Map.of());
            CommitStore.Stored old = machine.snapshot();
            machine.store.saveSnapshot(old);
            Files.copy(folder().snapshot(), DurableFiles.partial(folder().path()));
            machine.emit("k", "noted", Map.of());

            new SnapshotFile(folder()).save(old, () -> {
                LogStart seen = machine.journal.start();
                machine.trimThrough(2);
                return seen;
            });
            assertThat(folder().snapshot()).doesNotExist();
            machine.store.saveSnapshot(old);

            assertThat(folder().snapshot()).doesNotExist();
            assertThat(DurableFiles.partialsIn(folder().path())).isEmpty();
            machine.store.saveSnapshot(machine.snapshot());
            machine.trimThrough(2);
            assertThat(folder().snapshot()).exists();
        }
    }
}
