package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.definition.Unfold;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.Difference;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.LogReader;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A machine with no actors: each submission is judged, wound and committed on the spot, and the test plays the world. */
public final class Bench {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    public static final int WAVE_TUPLES = 50;
    public static final Limits LIMITS = new Limits(10_000, 64, 100, WAVE_TUPLES, 100_000, 64 << 20, 10_000);

    public static final MachineState.Writer WRITER =
            new MachineState.Writer("epoch", List.of(), LIMITS, 1000, 1_000_000, 64 << 20);

    public final MachineState state;
    public final List<MachineState.Stamped> submitted = new ArrayList<>();
    public final List<Commit> commits = new ArrayList<>();
    public final List<Entry> entries = new ArrayList<>();
    public final List<Tuple> log = new ArrayList<>();
    public MachineState.Writer writer = WRITER;

    /** Those of the last step. */
    public List<Change> changes = List.of();

    private final Strategies strategies;
    private Duration skipped = Duration.ZERO;

    public Bench(Emission... definitions) {
        this(Strategies.standard(), definitions);
    }

    public Bench(Strategies strategies, Emission... definitions) {
        this(strategies, new MachineState(strategies, 100));
        submit(definitions);
    }

    /** Goes on from a state that has been restored, or that {@link #replay} is to bring up. */
    public Bench(Strategies strategies, MachineState state) {
        this.strategies = strategies;
        this.state = state;
    }

    /** JSON in which {@code '} stands for a double quote, and a backtick for the single quote of CEL. */
    public static JsonObject json(String text) {
        return Json.parse(text.replace('\'', '"').replace('`', '\'')).asObject();
    }

    public static Emission definition(Kind kind, String payload) {
        return new Emission(kind, null, json(payload));
    }

    /** A deterministic knot that is ready on each fact of one type, which it holds as {@code it}. */
    public static Emission knot(String id, String factType) {
        return knot(id, "'collect':[{'as':'it','match_type':'" + factType + "'}]", "it != null");
    }

    public static Emission knot(String id, String wind, String condition) {
        return definition(
                Kind.KNOT_DEFINED,
                "{'id':'" + id + "','strategy':'deterministic','config':{'wind':{" + wind + "},'condition':'"
                        + condition + "'}}");
    }

    public static Emission semantic(String id, String wind, double threshold) {
        return definition(
                Kind.KNOT_DEFINED,
                "{'id':'" + id + "','strategy':'semantic_evaluator','config':{'wind':{" + wind
                        + "},'condition':{'evaluate_understanding':true,'questions':['why?'],'threshold_grade':"
                        + threshold + "}}}");
    }

    public static Emission emit(String id, String knot, String writes) {
        return definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'" + id + "','subscribesTo':'" + knot + "','actionConfig':{'writes':'" + writes + "'}}");
    }

    /** An operator bind whose result is the fact {@code <id>.done}. */
    public static Emission operator(String id, String fields) {
        return operator(id, fields, "'writes':'" + id + ".done'");
    }

    public static Emission operator(String id, String fields, String emit) {
        return definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'" + id + "','operator':{" + fields + ",'service':{'instruction':'go','emit':{" + emit + "}}}}");
    }

    public List<String> fact(String key, String factType) {
        return fact(key, factType, "{}");
    }

    public List<String> fact(String key, String factType, String data) {
        return submit(Emission.fact(key, factType, json(data)));
    }

    /** Submits as a caller does, and names what was derived. */
    public List<String> submit(Emission... emissions) {
        Submission.Emissions submission = new Submission.Emissions(List.of(emissions), null, null);
        new Admission(LIMITS, strategies, fact -> Optional.empty())
                .problemWith(submission)
                .ifPresent(problem -> {
                    throw new IllegalArgumentException(problem);
                });
        return submit(submission);
    }

    /** Appends what only the membrane may write. */
    public List<String> append(Emission... emissions) {
        return submit(new Submission.Emissions(List.of(emissions), null, null));
    }

    /** Names what was derived, or throws the reason for a rejection. */
    public List<String> submit(Submission submission) {
        Outcome outcome = step(submission);
        if (outcome instanceof Outcome.Rejected rejected) {
            throw new IllegalArgumentException(rejected.reason());
        }
        return log.stream()
                .skip(((Outcome.Appended) outcome).firstOffset() + ((Outcome.Appended) outcome).count())
                .map(Bench::name)
                .toList();
    }

    public Outcome step(Submission submission) {
        MachineState.Stamped stamped = new MachineState.Stamped(submission, now());
        submitted.add(stamped);
        MachineState.Stepped stepped = state.step(List.of(stamped), writer);
        stepped.commit().ifPresent(this::store);
        changes = stepped.changes();
        return stepped.outcomes().get(0);
    }

    /** Takes a commit of another machine, and gives the places where the log won. */
    public List<Difference> replay(Commit commit) {
        List<Difference> overruled = new ArrayList<>();
        store(state.replay(commit, change -> {}, overruled::add));
        return overruled;
    }

    private void store(Commit commit) {
        commits.add(commit);
        commit.entries().forEach(entries::add);
        log.addAll(commit.tuples());
    }

    /** The clock moves on by a second with each commit. */
    public Instant now() {
        return START.plusSeconds(commits.size()).plus(skipped);
    }

    /** Moves the clock, and tells the machine nothing. */
    public void sleep(Duration span) {
        skipped = skipped.plus(span);
    }

    /** Moves the clock and wakes the machine, and names all that this appends. */
    public List<String> advance(Duration span) {
        int start = log.size();
        sleep(span);
        step(new Submission.Tick());
        return log.stream().skip(start).map(Bench::name).toList();
    }

    /** Loads a programme, and gives what that appended. */
    public List<Emission> load(boolean mayDropState, Emission... programme) {
        return load(new LoadOptions(mayDropState, Set.of(), Set.of()), programme);
    }

    public List<Emission> load(LoadOptions options, Emission... programme) {
        int start = log.size();
        submit(new Submission.Programme(List.of(programme), options, Set.of(), null));
        return log.stream().skip(start).map(Tuple::emission).toList();
    }

    public Ledger ledger() {
        return state.log().ledger();
    }

    public List<OpenRequest> openRequests() {
        return log.stream()
                .map(Tuple::key)
                .distinct()
                .flatMap(key -> ledger().requestsOn(key).stream())
                .map(Wait::value)
                .sorted(Comparator.comparingLong(OpenRequest::offset))
                .toList();
    }

    private static String name(Tuple tuple) {
        if (tuple.kind() == Kind.KNOT_READY) {
            return "ready " + tuple.payload().text("knotId");
        }
        String uid = tuple.fact().data().text("uid");
        return tuple.fact().type() + (uid == null ? "" : " " + uid);
    }

    public OpenRequest open(String key, String uid) {
        return ledger().requestsOn(key).stream()
                .map(Wait::value)
                .filter(request -> request.uid().equals(uid))
                .findFirst()
                .orElseThrow();
    }

    public List<String> infer(String key, String uid, String state, double grade) {
        OpenRequest request = open(key, uid);
        JsonObject data =
                request.correlation().put("state", state).put("grade", grade).build();
        return submit(
                new Submission.FinalAnswer(request, List.of(Emission.fact(key, FactTypes.INFERENCE_RESPONSE, data))));
    }

    public List<String> serve(String key, String uid, String result) {
        OpenRequest request = open(key, uid);
        List<Emission> answer = request.writes() == null
                ? Unfold.sow(key, log.get((int) request.offset()).fact().data(), json(result))
                : List.of(Emission.fact(
                        key,
                        request.writes(),
                        request.correlation().put("result", json(result)).build()));
        return submit(new Submission.FinalAnswer(request, answer));
    }

    public List<String> fail(String key, String uid) {
        OpenRequest request = open(key, uid);
        return submit(new Submission.FinalAnswer(request, List.of(request.failure(Cause.ERROR, "down"))));
    }

    public List<String> retry(String key, String uid) {
        return submit(new Submission.Retry(new CorrelationId(key, uid)));
    }

    public List<Tuple> all(String factType) {
        return log.stream().filter(tuple -> tuple.isFact(factType)).toList();
    }

    /** The data of the last fact of this type. */
    public JsonObject last(String factType) {
        List<Tuple> facts = all(factType);
        return facts.get(facts.size() - 1).fact().data();
    }

    /** The understanding of the last readiness. */
    public Json understanding() {
        return log.stream()
                .filter(tuple -> tuple.kind() == Kind.KNOT_READY)
                .reduce((first, last) -> last)
                .orElseThrow()
                .payload()
                .path("understanding");
    }

    /** Puts an answer together, with every request claimed. */
    public <T> T answer(Deferred<T> deferred) {
        return deferred.complete(offset -> false, (key, until) -> {
            Tallies tallies = new Tallies();
            History.of(entries).onKey(key, 0, until).forEach(tallies::countOnKey);
            return tallies;
        });
    }

    public Reading reading() {
        return answer(state.readModel().explain(null));
    }

    public KeyState stateOf(String key) {
        return answer(state.readModel().state(key));
    }

    public Waiting waiting(Waiting.Query query) {
        return answer(state.readModel().waiting(query, now()));
    }

    /** All that waits, oldest first, each as "key kind id". */
    public List<String> waiting() {
        return names(waiting(Waiting.Query.ALL.limit(Waiting.Query.LIMIT_MAX)));
    }

    public static List<String> names(Waiting page) {
        return page.items().stream()
                .map(item -> item.key() + " " + item.kind() + " " + item.id())
                .toList();
    }

    /** A bench that goes on from a snapshot of this one. */
    public Bench restored() {
        Bench next = new Bench(strategies, new MachineState(strategies, 100));
        next.state.restore(rows(state)::forEach);
        commits.forEach(next::store);
        next.skipped = skipped;
        return next;
    }

    /** Checks that replay, a snapshot and a reader of the bare log all arrive where this machine is. */
    public void assertReplaysAlike() {
        Bench replayed = new Bench(strategies, new MachineState(strategies, 100));
        commits.forEach(replayed::replay);
        assertThat(replayed.entries).isEqualTo(entries);
        for (Bench other : List.of(replayed, restored())) {
            assertThat(other.state.diverged()).isEmpty();
            assertThat(rows(other.state)).containsExactlyInAnyOrderElementsOf(rows(state));
            assertThat(other.waiting(Waiting.Query.ALL)).isEqualTo(waiting(Waiting.Query.ALL));
            assertThat(other.reading()).isEqualTo(reading());
            assertThat(other.state.footprint()).isEqualTo(state.footprint());
        }
        LogReader reader = new LogReader(strategies, null);
        log.forEach(reader::accept);
        assertThat(reader.reading()).isEqualTo(reading());
    }

    public static List<Row> rows(MachineState state) {
        List<Row> rows = new ArrayList<>();
        state.cut().orElseThrow().writeTo(rows::add);
        return rows;
    }
}
