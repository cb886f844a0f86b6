package dev.bowline.core.internal.step;

import dev.bowline.core.Cause;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Labels;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.internal.log.Arrivals;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.OpenWork;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.processor.KnotCell;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.core.reading.Reading;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All of a machine's state, and the one step that changes it. A running machine, its recovery, the test kit and the readers of
 * logs all go through this class. The same submissions at the same times give the same log, however they are grouped. Not
 * thread-safe.
 */
public final class MachineState {
    private static final Row NEXT_SECTION = Row.of("next");

    /**
     * A submission, and when it was accepted: to the millisecond, as journals and snapshots keep it.
     *
     * @param horizon the timers that are due by this time fire before it; see {@link DeadlineHolds}
     * @param answered every node has had the replies to what it took before this time
     * @param taken if it comes from a source's backlog, how that took it
     */
    public record Stamped(
            Submission submission,
            Instant time,
            Instant horizon,
            Instant answered,
            @Nullable Intake taken) {
        public Stamped {
            time = Instant.ofEpochMilli(time.toEpochMilli());
        }

        /** One for which no deadline is held back. */
        public Stamped(Submission submission, Instant time) {
            this(submission, time, time, time, null);
        }
    }

    /** When a source took a submission, and a number that those which it sent together share. */
    public record Intake(Instant time, long batch) {}

    /**
     * Who writes, and within what bounds. A commit ends once it has reached {@code commitTuples} or {@code commitBytes}.
     *
     * @param epoch as {@link CommitStamp#epoch}
     * @param atMostOnce as {@link CommitStamp#atMostOnce}
     * @param stateBytes the heap that the state may take
     * @param partition which of its machine's logs this is to be
     */
    public record Writer(
            String epoch,
            List<String> atMostOnce,
            Limits limits,
            int commitTuples,
            long commitBytes,
            long stateBytes,
            Partition partition) {
        /** For a machine with one log. */
        public Writer(
                String epoch,
                List<String> atMostOnce,
                Limits limits,
                int commitTuples,
                long commitBytes,
                long stateBytes) {
            this(epoch, atMostOnce, limits, commitTuples, commitBytes, stateBytes, Partition.WHOLE);
        }
    }

    /**
     * What one step gave. None of it may leave the machine before the commit is durable.
     *
     * @param commit nothing if there is nothing to store
     * @param outcomes one for each submission that was taken, from the front of the group; none if timers filled the commit
     * @param weight as {@link Commit#weight}
     * @param leavesOverdue whether the commit was full before a timer that its last submission made due could fire
     */
    public record Stepped(
            Optional<Commit> commit,
            List<Outcome> outcomes,
            List<Change> changes,
            long weight,
            OpenWork openWork,
            boolean leavesOverdue) {}

    private final WaitIndex waits = new WaitIndex();
    private final Processor processor;
    private final LogState log;
    private final StateLimit stateLimit;
    private final Arrivals arrivals;
    private final Postponements postponements;
    private final Firings firings;
    private final Map<DefinitionId, Long> diverged = new LinkedHashMap<>();

    /** The state of an empty log, which remembers the last {@code idWindow} submission ids. */
    public MachineState(Strategies strategies, int idWindow) {
        this.processor = new Processor(strategies, waits);
        this.log = new LogState(waits, idWindow, processor);
        this.stateLimit = new StateLimit(processor, log.ledger(), waits, waits.stateSize());
        this.firings = new Firings(processor, log, stateLimit);
        this.arrivals = new Arrivals(log);
        this.postponements = new Postponements(log.ledger().timers());
    }

    /**
     * Judges and winds submissions from the front of the group, each after the timers that are due by its horizon, until one
     * commit is full. A timer that one sets in the past fires right after it. The first commit under new rules is a checkpoint.
     */
    public Stepped step(List<Stamped> group, Writer writer) {
        CommitDraft draft = new CommitDraft(processor, log, waits.stateSize(), writer);
        List<Outcome> outcomes = new ArrayList<>();
        boolean cuts = false;
        while (!draft.isFull() && !cuts) {
            if (firings.fireOneOverdue(draft, writer)) {
                continue;
            } else if (outcomes.size() == group.size()) {
                break;
            }
            Stamped next = group.get(outcomes.size());
            if (firings.fireOneBefore(next, postponements.horizonOf(next), draft, writer)) {
                continue;
            }
            if (next.submission() instanceof Submission.Snapshot) {
                cuts = true;
            } else if (next.taken() != null && postponements.putOff(next.submission(), next.taken())) {
                outcomes.add(new Outcome.Postponed());
            } else {
                outcomes.add(take(next, draft, writer));
            }
        }
        boolean upgrades = log.hasOlderRules()
                && (draft.hasContent() || outcomes.stream().anyMatch(Outcome.Appended.class::isInstance))
                && canSave();
        Optional<Commit> commit = draft.finish(upgrades ? () -> cut().orElseThrow() : null);
        if (cuts) {
            outcomes.add(cutHere());
        }
        OpenWork open = openWork();
        return new Stepped(
                commit,
                outcomes,
                draft.changes,
                draft.weight,
                firings.waitForRoom(writer) ? open.withDeadline(Optional.empty()) : open,
                firings.hasOverdue(writer));
    }

    /** A log is told which partition it is as soon as its start has been taken, and so before any fact. */
    private Outcome take(Stamped next, CommitDraft draft, Writer writer) {
        firings.taken(next, postponements.horizonOf(next));
        log.ids().nodesAreAt(next.answered(), next.time(), log.nextOffset());
        LogState.Decision decision = decide(next.submission(), writer);
        Outcome outcome = next.taken() == null
                ? draft.take(decision, next)
                : postponements.inTurn(next.submission(), next.taken(), decision, () -> draft.take(decision, next));
        if (partition().count() < writer.partition().count() && outcome instanceof Outcome.Appended) {
            draft.wind(new LogState.Append(List.of(writer.partition().toFact().on(null))), next.time());
        }
        return outcome;
    }

    /** A checkpoint that could not be encoded would fail every start, whereas one that is left out costs only time. */
    private boolean canSave() {
        try {
            Optional<Rows> knots = processor.cut();
            knots.ifPresent(rows -> rows.writeTo(row -> {}));
            return knots.isPresent();
        } catch (RuntimeException e) {
            return false;
        }
    }

    private LogState.Decision decide(Submission submission, Writer writer) {
        if (submission instanceof Submission.Programme programme) {
            return decideLoad(programme);
        } else if (submission instanceof Submission.Question question) {
            return new LogState.Settle(new Outcome.Answered(answer(question)));
        } else if (submission instanceof Submission.Arrival arrival) {
            return stateLimit.takesArrival(arrival.forward().fact(), writer)
                    ? arrivals.decide(arrival, writer.limits().waveTuples())
                    : new LogState.Settle(stateLimit.full(writer));
        }
        LogState.Decision decision = log.decide(submission);
        Submission asked = submission instanceof Submission.Identified identified
                ? identified.submission()
                : submission instanceof Submission.Fed fed ? fed.submission() : submission;
        Optional<Outcome> refusal = Optional.empty();
        if (!(decision instanceof LogState.Append append)) {
            // What appends nothing may yet bring a bookmark.
            boolean isNewSource = submission instanceof Submission.Emissions empty
                    && empty.emissions().isEmpty()
                    && log.bookmarks().lacks(empty.bookmark());
            refusal = isNewSource && !stateLimit.takesNewKeys(writer) ? Optional.of(stateLimit.full(writer)) : refusal;
        } else if (asked instanceof Submission.Emissions emissions) {
            refusal = falseAnswerIn(emissions).or(() -> stateLimit.judge(append.emissions(), writer));
        } else if (asked instanceof Submission.Response && !stateLimit.takesAnswer(append.emissions(), writer)) {
            refusal = Optional.of(stateLimit.full(writer));
        } else if (asked instanceof Submission.FinalAnswer answer
                && !stateLimit.takesAnswer(append.emissions(), writer)) {
            String reason = "the answer is too large for now: "
                    + stateLimit.full(writer).reason();
            return log.decide(new Submission.FinalAnswer(
                    answer.request(), List.of(answer.request().failure(Cause.LIMIT, reason))));
        }
        return refusal.isPresent() ? new LogState.Settle(refusal.get()) : routed(asked, decision);
    }

    /** An answer that is written on another partition's key is forwarded. */
    private LogState.Decision routed(Submission asked, LogState.Decision decision) {
        CorrelationId request = asked instanceof Submission.FinalAnswer answer
                ? answer.request().id()
                : asked instanceof Submission.Response response ? response.request() : null;
        if (request == null || partition().count() == 1 || !(decision instanceof LogState.Append append)) {
            return decision;
        }
        List<Emission> emissions = append.emissions().stream()
                .map(next -> partition().route(request.key(), next))
                .toList();
        return new LogState.Append(emissions, append.id(), append.fingerprint(), append.origin(), append.trace());
    }

    /** Only the membrane may answer a request, since only it checks a result against its schema and allows one answer. */
    private Optional<Outcome> falseAnswerIn(Submission.Emissions submission) {
        for (Emission emission : submission.emissions()) {
            OpenRequest open = log.ledger().answeredBy(emission);
            Json data = emission.payload().path("data");
            boolean namesBind = data.path("uid") instanceof JsonString
                    && data.path("bindId") instanceof JsonString bind
                    && !processor
                            .topologies()
                            .named(DefinitionId.bind(bind.value()), emission.key())
                            .isEmpty();
            if (open != null || namesBind) {
                String uid = open == null ? data.path("uid").asString() : open.uid();
                return Optional.of(
                        new Outcome.Rejected(Reasons.of("a " + Labels.of(emission) + " on key " + emission.key()
                                + " has the form of the answer to the request " + uid
                                + ", which only the machine may write. To answer a request, use respond or /answers")));
            }
        }
        return Optional.empty();
    }

    /** A question that is at fault fails alone. */
    private Deferred<?> answer(Submission.Question question) {
        try {
            return question.ask().apply(readModel());
        } catch (RuntimeException e) {
            return (unclaimed, past) -> {
                throw e;
            };
        }
    }

    /**
     * Takes the next commit of a journal, and gives it back with the causes that replay finds. A knot or bind that differs from
     * the log under today's rules has {@linkplain #diverged diverged}; under any others, the log wins in peace.
     *
     * @throws DamagedJournalException if it cannot be the next commit
     */
    public Commit replay(Commit commit, Consumer<Change> changes, Consumer<Difference> overruled) {
        if (commit.sequence() != log.lastSequence() + 1 || commit.firstOffset() != log.nextOffset()) {
            throw new DamagedJournalException(
                    "the journal has a gap at offset " + log.nextOffset() + ": after commit " + log.lastSequence()
                            + " comes commit " + commit.sequence() + ", from offset " + commit.firstOffset());
        }
        log.beginCommit(commit.stamp());
        List<Wave> waves = new ArrayList<>();
        for (Wave logged : commit.waves()) {
            if (!diverged.isEmpty()) {
                logged.entries().stream()
                        .map(entry -> entry.tuple().emission())
                        .filter(emission -> emission.kind().isDefinition() && emission.key() == null)
                        .forEachOrdered(this::passOnDivergence);
            }
            Replaying replaying = new Replaying(
                    processor, log.ledger(), logged, commit.stamp().imported(), difference -> {
                        if (commit.rules() != Rules.TODAY && !lacksHostCode(difference, commit.stamp())) {
                            if (!log.lacksState()) {
                                overruled.accept(difference);
                            }
                        } else if (difference.by() != null) {
                            diverged.putIfAbsent(difference.by(), difference.offset());
                        }
                    });
            if (log.lacksState()) {
                replaying.excuseDifferences();
            }
            Wave wave = logged.withEntries(replaying.entries);
            log.enter(wave, replaying.closedKeys, commit.stamp(), changes);
            waves.add(wave);
        }
        commit.bookmarks().forEach(log::enter);
        log.endCommit(commit.stamp(), commit.rules(), commit.checkpoint());
        return commit.withWaves(waves);
    }

    /** A definition that starts afresh has not diverged. One that takes the state of one that has, has too. */
    private void passOnDivergence(Emission definition) {
        DefinitionId id = DefinitionId.definedBy(definition);
        Optional<Long> offset = Handover.in(definition)
                .filter(handover -> id.namesKnot())
                .map(handover -> diverged.remove(handover.from()));
        diverged.remove(id);
        offset.ifPresent(from -> diverged.put(id, from));
    }

    /** Whether a strategy or integrator seems to be missing. If the log won then, a checkpoint would keep wrong clews for good. */
    private boolean lacksHostCode(Difference difference, CommitStamp commit) {
        return difference.unusable()
                || (difference.by() != null
                        && !commit.imported()
                        && processor.topologies().named(difference.by(), difference.key()).stream()
                                .anyMatch(knot ->
                                        knot instanceof KnotCell<?> cell && cell.clews.usesStandardIntegrator()));
    }

    /**
     * What the knots and binds derive from a submission at this offset. It is for trying a programme on a log that another one wrote,
     * whose offsets it must keep; the state cannot {@link #step} afterwards.
     */
    public List<Tuple> derive(long firstOffset, List<Emission> submission, Limits limits) {
        WaveBudget budget = new WaveBudget(limits, Long.MAX_VALUE / 2, submission);
        Winding winding =
                new Winding(processor, log.ledger(), firstOffset, submission, Instant.EPOCH, Trace.NONE, budget);
        log.enter(new Wave(winding.entries, submission.size()), winding.closedKeys, log.lastCommit(), change -> {});
        return winding.entries.stream()
                .skip(submission.size())
                .map(Entry::tuple)
                .toList();
    }

    /** The knots and binds that no longer give what the log holds, each with the offset where that starts. */
    public Map<DefinitionId, Long> diverged() {
        return Collections.unmodifiableMap(diverged);
    }

    /** Whether what a knot or bind derives depends on nothing that a host can replace. */
    public boolean isBuiltIn(DefinitionId id) {
        return !id.namesKnot()
                || processor.topologies().named(id, null).stream()
                        .anyMatch(knot -> knot.definition().body() instanceof Definition.Listen listen
                                && listen.strategy().equals(BuiltIns.DETERMINISTIC));
    }

    /** Which of its machine's logs this is, by its own account. */
    public Partition partition() {
        return processor.partition();
    }

    /** Why this programme would be refused, if it would. Nothing changes. */
    public Optional<String> refusalOf(Submission.Programme programme) {
        return decideLoad(programme) instanceof LogState.Settle settle
                        && settle.outcome() instanceof Outcome.Rejected rejected
                ? Optional.of(rejected.reason())
                : Optional.empty();
    }

    private LogState.Decision decideLoad(Submission.Programme programme) {
        List<String> losses = new ArrayList<>();
        List<Emission> definitions = processor
                .plan(programme.definitions(), programme.redefined(), log.ledger())
                .emissions(programme.options(), loss -> losses.add(loss.toString()));
        return log.decideLoad(definitions, losses);
    }

    /** What a load of these definitions would do at this time. Nothing changes. */
    public LoadPlan plan(List<Emission> definitions, Instant now) {
        return processor.plan(definitions, Set.of(), log.ledger()).describe(now, log().lacksState());
    }

    public OpenWork openWork() {
        return log.ledger().openWork().withDeadline(firings.nextDue());
    }

    Processor processor() {
        return processor;
    }

    public LogState log() {
        return log;
    }

    /** About how much heap it takes. */
    public long footprint() {
        return waits.stateSize().bytes();
    }

    public ReadModel readModel() {
        return new ReadModel(processor, log, waits);
    }

    /** A {@link #cut}, with the commit that it follows. */
    public Outcome.Cut cutHere() {
        Optional<Rows> state = cut();
        return new Outcome.Cut(log.lastCommit(), state, state.isPresent() ? null : processor.knotWithoutCodec());
    }

    /** A copy of the state, taken between commits; nothing if some knot cannot save its clews. */
    public Optional<Rows> cut() {
        Row order = Row.of("order", waits.nextOrder());
        Rows next = sink -> sink.accept(NEXT_SECTION);
        return processor
                .cut()
                .map(knots -> Rows.concat(
                        List.of(log.cut(), next, log.tallies().cut(), next, knots, next, sink -> sink.accept(order))));
    }

    /**
     * Starts from a {@link #cut}, before any commit. A knot whose clews cannot be taken back has {@linkplain #diverged
     * diverged}. If this throws, the state is of no further use.
     */
    public void restore(Rows cut) {
        cut.writeTo(restorer());
    }

    /** As {@link #restore}, for rows that come one at a time. */
    Consumer<Row> restorer() {
        Deque<Consumer<Row>> sections = new ArrayDeque<>(List.<Consumer<Row>>of(
                log::restore,
                log.tallies()::restore,
                processor.restorer(lost -> {
                    if (diverged.putIfAbsent(lost, log.nextOffset()) == null) {
                        log.tallies()
                                .note(
                                        new Reading.Note(
                                                null,
                                                log.nextOffset(),
                                                lost
                                                        + " cannot be replayed: its strategy is missing, or cannot load its clews"));
                    }
                }),
                row -> waits.restored(row.number(1))));
        return row -> {
            if (row.equals(NEXT_SECTION)) {
                sections.remove();
            } else {
                sections.element().accept(row);
            }
        };
    }
}
