package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source is a folder for each partition, as backups that were made one at a time leave. */
class PartitionedBackupTest {
    /** Each {@code go} is passed on to the key in its field {@code to}. */
    private static final List<Emission> PASS =
            List.of(definition(Kind.KNOT_DEFINED, """
                    {"id": "go", "strategy": "deterministic", "config": {"condition": "it != null",
                     "wind": {"collect": [{"as": "it", "match_type": "go", "reduce": "latest"}]}}}"""), definition(Kind.DESCRIPTOR_DEFINED, """
                    {"id": "pass", "subscribesTo": "go", "actionConfig": {"writes": "passed", "key": "it.to"}}"""));

    @TempDir
    Path data;

    @TempDir
    Path backup;

    @TempDir
    Path scratch;

    @Test
    void aBackupIsOneFolderWithOneCopyOfASharedBlob() throws IOException {
        for (int index = 0; index < 3; index++) {
            try (Recorder log = partition(index, 3)) {
                String digest = log.journal.blobs().put(new byte[] {1});
                log.emit(keysIn(index, 3).get(0), "noted", Map.of("file", Map.of("blob", digest, "kind", "pdf")));
            }
        }

        Verification found = Journals.in(backup).copy(Journals.in(data), "m");

        assertThat(found)
                .isEqualTo(Journals.in(data).verify("m"))
                .isEqualTo(Journals.in(backup).verify("m"));
        assertThat(List.of(found.commits(), (long) found.blobs())).containsExactly(6L, 1L);
        assertThat(backup.toFile().list()).containsExactly("m");
        assertThat(files(backup))
                .filteredOn(file -> file.contains("/blobs/4b/"))
                .hasSize(1);
        assertThat(Journals.in(backup).machines()).containsExactly("m");
        assertThat(Journals.in(backup).machineIds()).containsExactly("m~0", "m~1", "m~2");
        String key = keysIn(2, 3).get(0);
        try (Journal journal = Journals.in(backup).open("m", key)) {
            List<Tuple> tuples = new ArrayList<>();
            journal.read(0, key, tuples::add);
            assertThat(tuples).hasSize(1);
            assertThat(journal.verify().blobs()).isOne();
        }
        assertThatThrownBy(() -> SqliteStore.forWriting(MachineFolder.of(backup, "m")))
                .isInstanceOf(JournalInUseException.class)
                .hasMessageContaining("bowline restore");
        assertThatThrownBy(() -> Journals.in(backup).copy(Journals.in(data), "m"))
                .hasMessageContaining("exists already");
    }

    @Test
    void aRestoreWritesNothingInTheBackup() throws IOException {
        backUpTwoPartitions(backup);
        List<String> before = files(backup);

        Journals.in(scratch).restore(backup, "m");

        assertThat(files(backup)).isEqualTo(before);
        assertThat(Journals.in(scratch).verify("m"))
                .isEqualTo(Journals.in(backup).verify("m"));
    }

    @Test
    void aPartitionThatIsGoneOrFromAnotherBackupIsNamed() throws IOException {
        backUpTwoPartitions(backup);
        backUpTwoPartitions(scratch);
        Path last = backup.resolve("m/partition-1");

        Files.move(last, scratch.resolve(".aside"));
        assertRefused(() -> Journals.in(backup).verify("m"), "lacks the partitions [m~1]");

        Files.move(scratch.resolve("m/partition-1"), last);
        assertRefused(() -> Journals.in(backup).verify("m"), "m~1", "from another backup");

        Files.writeString(backup.resolve("m/partitions.json"), "{\"version\": 1, \"heads\": [[1");
        assertRefused(() -> Journals.in(backup).verify("m"), "partitions.json is damaged");
        Files.delete(backup.resolve("m/partitions.json"));
        assertRefused(() -> Journals.in(backup).verify("m"), "partitions.json is missing");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true  | 3 | 0 2 | lacks the partitions [m~1]",
                "true  | 3 | 0 1 | lacks the partitions [m~2]: m~0 is partition 0 of 3",
                "true  | 2 | 0   | lacks the partitions [m~1]",
                "false | 3 | 0 1 | lacks the partitions [m~2]: the keys in m~0",
                "false | 4 | 0 1 2 | lacks the partitions [m~3]",
                "false | 4 | 0 1 | may lack m~2 and more"
            })
    void anIncompleteSetIsRefusedByName(boolean declares, int count, String present, String message) {
        for (String index : present.split(" ", -1)) {
            record(Integer.parseInt(index), count, declares);
        }

        assertRefused(() -> Journals.in(backup).restore(data, "m"), message);
        assertThat(backup).isEmptyDirectory();
    }

    @Test
    void theKeysOfAnUndeclaredSetShowThatItIsWhole() {
        record(0, 2, false);
        record(1, 2, false);

        assertRefused(() -> Journals.in(data).withPartitions(3).verify("m"), "[m~2]: the settings give it 3");
        assertThat(Journals.in(backup).restore(data, "m").commits()).isEqualTo(42);
    }

    @Test
    void withTooFewKeysToShowThatTheCountMustBeStated() {
        for (int index = 0; index < 2; index++) {
            try (Recorder log = new Recorder(MachineFolder.of(data, "m~" + index))) {
                log.load();
            }
        }

        assertRefused(() -> Journals.in(data).verify("m"), "bowline.cluster.partitions = 2");
        Journals.in(backup).withPartitions(2).restore(data, "m");
        assertThat(Journals.in(backup).verify("m").commits()).isEqualTo(2);
    }

    @Test
    void partitionsOfAnotherMachineOrInAnotherPlaceAreRefused() throws IOException {
        record(0, 2, true);
        record(1, 3, false);
        assertRefused(() -> Journals.in(data).verify("m"), "the keys in m~1 are those of a machine with 3");

        Files.move(data.resolve("m%7E1"), scratch.resolve("aside"));
        Files.move(data.resolve("m%7E0"), data.resolve("m%7E1"));
        Files.move(scratch.resolve("aside"), data.resolve("m%7E0"));
        assertRefused(() -> Journals.in(data).verify("m"), "m~1 holds the log of partition 0 of 2");
    }

    @Test
    void partitionsFromTwoMomentsAreRefusedIfAFactThatCrossedWouldBeLostOrDoubled() {
        try (Recorder sender = partition(0, 2);
                Recorder receiver = partition(1, 2)) {
            Journals.in(scratch.resolve("early sender")).copy(Journals.in(data), "m~0");
            Journals.in(scratch.resolve("early receiver")).copy(Journals.in(data), "m~1");
            sender.emit(keysIn(0, 2).get(0), "go", Map.of("to", keysIn(1, 2).get(0)));
            Forward forward = sender.state.log().ledger().afterRestart().stream()
                    .flatMap(change -> change instanceof Change.Forwarded it ? Stream.of(it.forward()) : Stream.empty())
                    .findFirst()
                    .orElseThrow();

            assertThat(Journals.in(data).verify("m").commits()).isEqualTo(3);
            receiver.submit(new Submission.Arrival(0, 1, forward));
            assertThat(Journals.in(data).verify("m").commits()).isEqualTo(4);
            sender.submit(new Submission.Delivery(1, 1));
            assertThat(Journals.in(data).verify("m").commits()).isEqualTo(5);
        }
        Journals earlySender = Journals.in(scratch.resolve("early sender"));
        Journals earlyReceiver = Journals.in(scratch.resolve("early receiver"));
        earlySender.copy(Journals.in(data), "m~1");
        earlyReceiver.copy(Journals.in(data), "m~0");

        assertRefused(() -> earlySender.verify("m"), "m~0 has sent 0 facts to m~1, which has 1 from it");
        assertRefused(
                () -> Journals.in(backup).copy(earlyReceiver, "m"), "m~1 has 0 facts from m~0, which has delivered 1");
        assertThat(backup).isEmptyDirectory();
    }

    private void backUpTwoPartitions(Path to) {
        record(0, 2, true);
        record(1, 2, true);
        Journals.in(to).copy(Journals.in(data), "m");
    }

    /** A log with keys of its own. The first release did not declare which partition a log is. */
    private void record(int index, int count, boolean declares) {
        try (Recorder log = new Recorder(
                MachineFolder.of(data, "m~" + index), declares ? new Partition(index, count) : Partition.WHOLE)) {
            if (log.last() == 0) {
                log.submit(new Submission.Programme(PASS, LoadOptions.NONE, Set.of(), null));
            }
            keysIn(index, count).forEach(key -> log.emit(key, "noted", Map.of()));
        }
    }

    private Recorder partition(int index, int count) {
        Recorder log = new Recorder(MachineFolder.of(data, "m~" + index), new Partition(index, count));
        log.submit(new Submission.Programme(PASS, LoadOptions.NONE, Set.of(), null));
        return log;
    }

    private static List<String> keysIn(int index, int count) {
        return IntStream.range(0, 1000)
                .mapToObj(n -> "k" + n)
                .filter(key -> Partition.indexOf(key, count) == index)
                .limit(20)
                .toList();
    }

    private static Emission definition(Kind kind, String json) {
        return new Emission(kind, null, Json.parse(json).asObject());
    }

    private static List<String> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.map(file -> file + " " + file.toFile().length() + " "
                            + file.toFile().lastModified())
                    .sorted()
                    .toList();
        }
    }

    private static void assertRefused(ThrowingCallable work, String... message) {
        assertThatThrownBy(work).isInstanceOf(DamagedJournalException.class).hasMessageContainingAll(message);
    }
}
