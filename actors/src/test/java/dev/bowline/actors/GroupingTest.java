package dev.bowline.actors;

import static dev.bowline.actors.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The actors' log is the pure core's, tuple by tuple, however submissions fall into commits. */
class GroupingTest {
    private static final int SEEDS = Boolean.getBoolean("bowline.thorough") ? 40 : 8;
    private static final int SUBMISSIONS = 24;

    @Test
    void groupingNeverShowsOnTheLog() {
        long derived = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            RandomProgramme source = RandomProgramme.ending(random.split());
            // Nothing answers, because where an answer lands among the submissions is up to the world.
            Programme programme = Programme.parse(source.toString().replaceAll("compute: '.*?'", "instruction: wait"));
            List<List<Emission>> submissions =
                    Stream.generate(source::submission).limit(SUBMISSIONS).toList();
            List<Tuple> expected =
                    PureCore.logOf(Stream.concat(Stream.of(programme.definitions()), submissions.stream())
                            .toList());

            MemoryDisk singly = feed(programme, submissions, () -> 1, 8192);
            MemoryDisk together = feed(programme, submissions, () -> SUBMISSIONS, 8192);
            MemoryDisk anyhow = feed(programme, submissions, () -> random.nextInt(1, 9), random.nextInt(1, 20));

            assertThat(singly.tuples()).as("seed %d, singly", seed).isEqualTo(expected);
            assertThat(together.tuples()).as("seed %d, together", seed).isEqualTo(expected);
            assertThat(anyhow.tuples()).as("seed %d, anyhow", seed).isEqualTo(expected);
            assertThat(singly.commits()).hasSize(1 + SUBMISSIONS);
            assertThat(together.commits()).hasSizeLessThanOrEqualTo(3);
            derived += expected.stream()
                    .filter(tuple -> !Audit.typeOf(tuple).matches("in\\..*|.*defined"))
                    .count();
        }
        assertThat(derived).isGreaterThan((long) SEEDS * SUBMISSIONS);
    }

    /** Submits in bursts. The disk stalls during each, so that all of it but the first submission waits together. */
    private static MemoryDisk feed(
            Programme programme, List<List<Emission>> submissions, IntSupplier burst, int groupTuples) {
        Rig rig = new Rig();
        try (Machine machine =
                rig.machine(programme, "journal.group-tuples = " + groupTuples).start(Rig.SYSTEM)) {
            await(machine.started());
            List<CompletionStage<Receipt>> receipts = new ArrayList<>();
            while (receipts.size() < submissions.size()) {
                Runnable resume = rig.disk.stall();
                submissions.stream()
                        .skip(receipts.size())
                        .limit(burst.getAsInt())
                        .forEach(submission -> receipts.add(machine.emit(submission)));
                resume.run();
                receipts.forEach(Rig::await);
            }
            await(machine.quiescence());
        }
        return rig.disk;
    }
}
