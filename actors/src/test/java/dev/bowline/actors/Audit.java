package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Request;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What must hold of a disk once its machine has stopped. Requests are followed here without the ledger's help. */
public final class Audit {
    private static final MachineState.Writer ONE_WAVE =
            new MachineState.Writer("pure", List.of(), PureCore.DEFAULTS.limits(), 1, 1, 1 << 30);

    private final WrittenLog written;
    private final List<Tuple> log;
    private final List<Commit> commits;
    private final List<CommitStore.Stored> snapshots;

    public Audit(MemoryDisk disk) {
        this(disk.commits(), disk.snapshots());
    }

    Audit(List<Commit> commits) {
        this(commits, List.of());
    }

    Audit(List<Commit> commits, List<CommitStore.Stored> snapshots) {
        this.written = new WrittenLog(commits);
        this.log = written.entries.stream().map(Entry::tuple).toList();
        this.commits = commits;
        this.snapshots = snapshots;
    }

    public void offsetsAreDense() {
        assertThat(log.stream().map(Tuple::offset).toList())
                .isEqualTo(LongStream.range(0, log.size()).boxed().toList());
    }

    /** Each receipt's facts are where it says, and the log has no other input. */
    void inputsAreExactly(Map<Receipt, List<Emission>> acknowledged) {
        List<Tuple> expected = new ArrayList<>();
        acknowledged.forEach((receipt, emissions) -> {
            assertThat(receipt.count()).isEqualTo(emissions.size());
            for (int i = 0; i < emissions.size(); i++) {
                expected.add(emissions.get(i).at(receipt.firstOffset() + i));
            }
        });
        expected.sort(Comparator.comparingLong(Tuple::offset));
        assertThat(log.stream().filter(tuple -> typeOf(tuple).startsWith("in.")).toList())
                .isEqualTo(expected);
    }

    /** Also: only an open request is resent, and only those that wait for a caller are left open. */
    void eachOpeningHasOneFinalAnswer() {
        Map<String, Tuple> open = new HashMap<>();
        for (Tuple tuple : log) {
            JsonObject data = dataOf(tuple);
            String type = typeOf(tuple);
            String handle = handleOf(tuple);
            if (type.endsWith(".request")) {
                assertThat(open.put(handle, tuple)).as("open before %s", tuple).isNull();
            } else if (type.equals("membrane.retry")) {
                open.put(handle, log.get((int) data.path("request").asLong()));
            } else if (type.equals("membrane.redelivered")) {
                assertThat(open).as("open at %s", tuple).containsKey(handle);
            } else if (isFinalAnswer(tuple)) {
                assertThat(open.remove(handle)).as("answered by %s", tuple).isNotNull();
            }
        }
        assertThat(open.values())
                .as("left open")
                .allMatch(request -> "caller".equals(request.fact().data().text("via")));
    }

    /** What each key of a {@link RandomProgramme} promises. {@code seen} is told of each that has had its effect. */
    void randomProgrammeWasObeyed(List<UnreliableWorld.Send> sends, Consumer<String> seen) {
        new SlotAudit(written, seen).eachUnderstandingHoldsWhatItsRulesGive();
        new WriteAudit(written, seen).eachReadinessWritesWhatItShould();
        new ListAudit(written, seen).eachListGivesOneFact();
        RequestAudit requests = new RequestAudit(written, seen);
        requests.eachIsAnsweredInTurnOrCancelled();
        requests.noneIsSentOutOfTurnOrOnceCancelled(sends);
        TimerAudit timers = new TimerAudit(written, seen);
        timers.eachIsSetMovedAndEndedInTurn();
        timers.eachFactMovesItsDeadline();
        timers.nothingOvertakesADeadline();
        if (written.knots.containsKey("cron:x")) {
            timers.eachTimeIsCountedOnce("tick", RandomProgramme.TICKS);
        }
    }

    public void loadsAndErasuresWereSound(Consumer<String> seen) {
        ChangeAudit changes = new ChangeAudit(written, seen);
        changes.aLoadByItselfMakesNothingReady();
        changes.noRowMentionsAForgottenKey();
    }

    void nothingIsSentTwiceInSilence(List<UnreliableWorld.Send> sends) {
        Set<String> attempts = new HashSet<>();
        Map<Long, String> keys = new HashMap<>();
        for (UnreliableWorld.Send send : sends) {
            Request request = send.request();
            List<Tuple> durable = log.subList(0, send.durable());
            assertThat(request.offset()).as("sent before it was durable").isLessThan(durable.size());
            assertThat(request.data()).isEqualTo(ListAudit.wholeData(written.at(request.offset()), written));
            assertThat(attempts.add(request.offset() + "/" + request.attempt()))
                    .as("%s is sent once", request)
                    .isTrue();
            assertThat(keys.computeIfAbsent(request.offset(), offset -> request.idempotencyKey()))
                    .isEqualTo(request.idempotencyKey());
            assertThat(mentions(durable, "membrane.redelivered", request))
                    .as("durable redeliveries before %s", request)
                    .isGreaterThanOrEqualTo(request.attempt() - 1);
            if ("careful".equals(request.data().text("via"))) {
                assertThat(mentions(durable, "membrane.sent", request)
                                + mentions(durable, "membrane.redelivered", request))
                        .as("records before the at-most-once %s", request)
                        .isPositive();
                assertThat(mentions(durable, "membrane.retry", request))
                        .as("retries by hand before the at-most-once %s", request)
                        .isGreaterThanOrEqualTo(request.attempt() - 1);
            }
        }
        assertThat(keys.values()).doesNotHaveDuplicates();
        Set<String> recorded = new HashSet<>();
        for (Tuple tuple : log) {
            if (tuple.isFact("membrane.sent") || tuple.isFact("membrane.redelivered")) {
                recorded.add(handleOf(tuple));
            } else if (isFinalAnswer(tuple)
                    && "interrupted".equals(dataOf(tuple).text("cause"))) {
                assertThat(recorded).as("a send before %s", tuple).contains(handleOf(tuple));
            }
        }
    }

    /** Whatever was restored on the way, the waves and their causes are those that a state that never stopped would give. */
    void wavesAreThePureCores(BiConsumer<Wave, ReadModel> afterEach) {
        MachineState state = PureCore.emptyState();
        for (Wave wave : written.waves) {
            if (WrittenLog.isLoad(wave)) {
                // What a load chose depends on options that are not on the log, so it can only be replayed.
                state = PureCore.emptyState();
                for (Wave earlier : written.waves.subList(0, written.waves.indexOf(wave) + 1)) {
                    PureCore.replay(state, earlier);
                }
            } else {
                Submission submission = submissionOf(wave, state);
                // Timers fire only where the log has them. TimerAudit judges that.
                Instant horizon = submission instanceof Submission.Tick ? wave.time() : Instant.ofEpochSecond(-3600);
                assertThat(state.step(
                                        List.of(new MachineState.Stamped(
                                                submission, wave.time(), horizon, horizon, null)),
                                        ONE_WAVE)
                                .commit()
                                .map(commit -> commit.entries().toList()))
                        .contains(wave.entries());
            }
            afterEach.accept(wave, state.readModel());
        }
    }

    private Submission submissionOf(Wave wave, MachineState state) {
        List<Emission> submitted = wave.entries().stream()
                .limit(wave.submitted())
                .map(entry -> entry.tuple().emission())
                .toList();
        Entry first = wave.entries().get(0);
        if (typeOf(first.tuple()).matches("timer.fired|sys.lapsed|sys.retest")) {
            return new Submission.Tick();
        } else if (first.tuple().isFact("membrane.retry")) {
            return new Submission.Retry(
                    CorrelationId.in(first.tuple().key(), first.tuple().fact()));
        } else if (wave.entries().get(wave.submitted() - 1).tuple().isFact("sys.forgotten")) {
            return new Submission.Erasure(first.tuple().key());
        }
        String key = first.cause() == Entry.NONE
                ? null
                : log.get((int) first.cause()).key();
        return state.log().ledger().requestsOn(key).stream()
                .filter(open -> open.value().offset() == first.cause())
                .<Submission>map(open -> new Submission.FinalAnswer(open.value(), submitted))
                .findFirst()
                .orElse(new Submission.Emissions(submitted, null, null));
    }

    /** Replay from the first commit derives what the log holds. It gives the state at the end. */
    public MachineState replaysExactly() {
        MachineState state = PureCore.emptyState();
        for (Commit commit : commits) {
            state.replay(commit, change -> {}, difference -> {
                throw new AssertionError(difference);
            });
        }
        assertThat(state.diverged()).as("diverged").isEmpty();
        return state;
    }

    /** Replay, and a snapshot, give this state, and count the same size for it. */
    void replayGives(MachineState live) {
        MachineState restored = PureCore.emptyState();
        restored.restore(live.cut().orElseThrow());
        for (MachineState other : List.of(replaysExactly(), restored)) {
            assertThat(stateOf(other)).isEqualTo(stateOf(live));
            assertThat(other.footprint()).as("the counted size").isEqualTo(live.footprint());
        }
    }

    /** With no waves, times or causes, as a JSONL file has it. When a timer or schedule is due is then unknown. */
    void aBareLogReadsAlike() {
        Reading whole = replaysExactly().readModel().explain(null).complete(request -> false, null);
        Reading bare = Reading.of(log);
        assertThat(bare.notes()).isEqualTo(whole.notes());
        assertThat(bare.timers()).containsExactlyInAnyOrderElementsOf(whole.timers());
        assertThat(Json.of(bare).asObject().without("timers").without("schedules"))
                .isEqualTo(Json.of(whole).asObject().without("timers").without("schedules"));
    }

    /** Every snapshot holds the state that replay has at its commit, and one of them is followed to the log's end. */
    public void snapshotsEqualReplay() {
        MachineState whole = PureCore.emptyState();
        for (Commit commit : commits) {
            whole.replay(commit, change -> {}, difference -> {});
            snapshots.stream()
                    .filter(stored -> stored.sequence() == commit.sequence())
                    .forEach(stored -> assertThat(
                                    sorted(Snapshot.decode(stored.bytes()).rows()))
                            .as("the snapshot at commit %d", commit.sequence())
                            .isEqualTo(stateOf(whole)));
        }
        if (!snapshots.isEmpty()) {
            CommitStore.Stored middle = snapshots.get(snapshots.size() / 2);
            MachineState resumed = PureCore.emptyState();
            resumed.restore(Snapshot.decode(middle.bytes()).rows());
            commits.stream()
                    .skip(middle.sequence())
                    .forEach(commit -> resumed.replay(commit, change -> {}, difference -> {}));
            assertThat(resumed.diverged()).isEmpty();
            assertThat(stateOf(resumed)).isEqualTo(stateOf(whole));
            assertThat(resumed.footprint()).as("the counted size").isEqualTo(whole.footprint());
        }
    }

    /** A trim's checkpoint serves as well. */
    void theLastSnapshotHasEverything(List<CommitStore.Stored> checkpoints) {
        assertThat(Stream.concat(snapshots.stream(), checkpoints.stream()))
                .anyMatch(stored -> stored.sequence() == commits.size());
    }

    static List<String> stateOf(MachineState state) {
        return sorted(state.cut().orElseThrow());
    }

    private static List<String> sorted(Rows rows) {
        List<String> lines = new ArrayList<>();
        rows.writeTo(row -> lines.add(row.cells().toString()));
        lines.sort(null);
        return lines;
    }

    private static long mentions(List<Tuple> tuples, String type, Request request) {
        return tuples.stream()
                .filter(tuple -> tuple.isFact(type)
                        && tuple.fact().data().path("request").asLong() == request.offset())
                .count();
    }

    public static JsonObject dataOf(Tuple tuple) {
        return tuple.kind() == Kind.FACT ? tuple.fact().data() : tuple.payload();
    }

    /** The key and uid of the request or timer that it is about. */
    public static String handleOf(Tuple tuple) {
        JsonObject data = dataOf(tuple);
        return (data.has("requestKey") ? data.text("requestKey") : tuple.key()) + "/"
                + data.text(tuple.kind() == Kind.FACT ? "uid" : "emittedBy");
    }

    static boolean isFinalAnswer(Tuple tuple) {
        return Set.of("inference.response", "inference.failed", "service.failed")
                        .contains(typeOf(tuple))
                || dataOf(tuple).has("result")
                || (tuple.kind() == Kind.DESCRIPTOR_DEFINED && dataOf(tuple).has("emittedBy"));
    }

    public static String typeOf(Tuple tuple) {
        return tuple.kind() == Kind.FACT ? tuple.fact().type() : tuple.kind().wireName();
    }
}
