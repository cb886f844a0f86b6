package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.failureOf;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.kill;
import static dev.bowline.actors.Rig.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.MachineException.Problem;
import dev.bowline.actors.MemoryDisk.Fault;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.CommitStore;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;

/** What a restart brings back, and what it reads to do so. */
class RecoveryTest {
    private static final Programme TALLY = Programme.parse("""
            pipeline: tally
            knots:
              - id: tally
                strategy: deterministic
                wind: {timeout: 10m, collect: [{as: ticks, match: tick, reduce: count}, {as: end, match: end}]}
                condition: end != null
            descriptors:
              - {id: report, action: emit, on: tally, writes: total}
            """);

    private final Rig rig = new Rig();

    private Machine start(String... settings) {
        return rig.machine(TALLY, settings).start(SYSTEM);
    }

    private static String total(int ticks) {
        return "{\"ticks\":" + ticks + ",\"end\":{}}";
    }

    @Test
    void aJournalThatErrsDuringRecoveryIsReadAgain() {
        try (Machine machine = start()) {
            feed(machine, "a", "tick", "tick");
        }
        rig.disk.arm(Fault.READ, 5);
        try (Machine machine = start()) {
            feed(machine, "a", "end");
        }
        assertThat(rig.disk.struck()).hasSize(5);
        assertThat(rig.values("total", "understanding")).containsExactly(total(2));
    }

    @Test
    void aJournalThatNeverMendsFailsEveryoneWhoWaits() {
        rig.disk.arm(Fault.READ, Integer.MAX_VALUE);
        Runnable resume = rig.disk.stall();
        try (Machine machine = start()) {
            CompletionStage<Reply> submitted = reply(machine.emit(fact("a", "tick")));
            CompletionStage<?> quiet = machine.quiescence();
            resume.run();

            assertThat(failureOf(machine.started())).hasMessageContainingAll("cannot start", "the disk failed");
            assertThat(failureOf(quiet).problem()).isEqualTo(Problem.FAILED);
            assertThat(await(submitted)).isInstanceOf(Reply.Refused.class);
        }
    }

    @Test
    void aMillionFactsOnOneKeyAreNotReadAgain() {
        List<Emission> ticks = Collections.nCopies(10_000, fact("a", "tick"));
        CompletionStage<?> saved = rig.disk.nextSnapshot();
        try (Machine machine = start("journal.snapshot-every = 8MiB")) {
            for (int i = 0; i < 100; i++) {
                await(machine.emit(ticks));
            }
            await(saved);
            kill(machine);
        }
        List<CommitStore.Stored> snapshots = rig.disk.snapshots();
        CommitStore.Stored last = snapshots.get(snapshots.size() - 1);
        try (Machine machine = start()) {
            Receipt end = await(machine.emit(fact("a", "end")));

            assertThat(rig.disk.lowestRead()).isEqualTo(last.sequence()).isGreaterThan(1);
            assertThat(last.bytes().length).isLessThan(2000);
            assertThat(await(machine.history(end.firstOffset()).runWith(Sink.last(), SYSTEM)))
                    .asString()
                    .contains(total(1_000_000));
        }
    }

    @Test
    void aDamagedSnapshotGivesWayToTheWholeLogWithAWarning() {
        try (Machine machine = start()) {
            feed(machine, "a", "tick", "tick");
        }
        rig.disk.arm(Fault.SNAPSHOT_DAMAGED, 1);
        try (Machine machine = start()) {
            feed(machine, "a", "tick");
        }
        PrintStream err = System.err;
        ByteArrayOutputStream warnings = new ByteArrayOutputStream();
        System.setErr(new PrintStream(warnings, true, UTF_8));
        try (Machine machine = start()) {
            feed(machine, "a", "end");
        } finally {
            System.setErr(err);
        }
        assertThat(warnings.toString(UTF_8)).contains("WARN", "machine rig: its snapshot is unusable");
        assertThat(rig.disk.lowestRead()).isOne();
        assertThat(rig.values("total", "understanding")).containsExactly(total(3));
    }

    @Test
    void aBindThatNoLongerGivesWhatTheLogHoldsHasDivergedUntilItIsRedefined() {
        MachineState writer = PureCore.emptyState();
        Commit load = PureCore.step(writer, TALLY.definitions(), Instant.EPOCH);
        Commit ended = PureCore.step(writer, List.of(fact("a", "end")), Instant.EPOCH);
        List<Entry> entries = new ArrayList<>(ended.waves().get(0).entries());
        Entry total = entries.remove(entries.size() - 1);
        Tuple otherTotal = Emission.fact(
                        "a", "total", total.tuple().fact().data().with("understanding", 7))
                .at(total.offset());
        entries.add(new Entry(
                otherTotal,
                total.time(),
                total.trace(),
                total.by(),
                total.cause(),
                total.since(),
                List.of(),
                List.of()));
        try (CommitStore store = rig.disk.open()) {
            store.append(1, CommitCodec.encode(load));
            store.append(
                    2,
                    CommitCodec.encode(
                            ended.withWaves(List.of(ended.waves().get(0).withEntries(entries)))));
        }

        try (Machine machine = start()) {
            MachineException failure = failureOf(machine.started());

            assertThat(failure.problem()).isEqualTo(Problem.DIVERGED);
            assertThat(failure).hasMessageContaining("bind report diverges from the log at offset " + total.offset());
        }
        try (Machine machine = rig.machine(TALLY).redefine("report").start(SYSTEM)) {
            feed(machine, "a", "tick", "end");
            kill(machine);
        }
        try (Machine machine = start()) {
            await(machine.started());
        }
        assertThat(rig.values("total", "understanding")).containsExactly("7", total(1));
    }

    @Test
    void eachOfAHundredThousandSubmissionsDuringRecoveryIsCommittedOrTurnedAway() {
        int room = PureCore.DEFAULTS.inboxSubmissions();
        Emission note = fact("a", "note");
        Runnable resume = rig.disk.stall();
        try (Machine machine = start()) {
            List<CompletionStage<Reply>> pending = Stream.generate(() -> reply(machine.emit(note)))
                    .limit(100_000)
                    .toList();
            await(pending.get(pending.size() - 1));
            resume.run();
            List<Reply> replies = pending.stream().map(Rig::await).toList();

            assertThat(replies.subList(0, room))
                    .isEqualTo(rig.facts("note").stream()
                            .map(tuple -> new Receipt(tuple.offset(), 1))
                            .toList());
            assertThat(Set.copyOf(replies.subList(room, replies.size()))).containsExactly(new Reply.Overloaded());
        }
    }

    @Test
    void aDeadlineKeepsItsTimeOverRestartsAndFiresOnce() {
        try (Machine machine = start()) {
            feed(machine, "early", "tick");
            rig.clock.advance(Duration.ofMinutes(5));
            feed(machine, "late", "tick");
        }
        rig.clock.advance(Duration.ofMinutes(9));
        try (Machine machine = start()) {
            await(machine.quiescence());
            assertThat(rig.facts("knot.expired")).extracting(Tuple::key).containsExactly("early");
            kill(machine);
        }
        try (Machine machine = start()) {
            await(machine.started());
            rig.clock.advance(Duration.ofMinutes(1));
            await(machine.quiescence());
        }
        assertThat(rig.facts("timer.set")).hasSize(2);
        assertThat(rig.facts("timer.fired")).extracting(Tuple::key).containsExactly("early", "late");
        assertThat(rig.facts("knot.expired")).extracting(Tuple::key).containsExactly("early", "late");
    }
}
