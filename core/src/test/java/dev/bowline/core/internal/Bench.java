package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Draft;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Replay;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.processor.Unfold;
import dev.bowline.core.internal.processor.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.LogReader;
import dev.bowline.core.reading.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A machine with no actors: each submission is judged, wound and committed on the spot, and the test plays the world. */
public final class Bench {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    public static final int WAVE_TUPLES = 50;
    public static final Limits LIMITS = new Limits(10_000, 64, 100, WAVE_TUPLES, 100_000);

    public final LogState books = new LogState(100);
    public final Processor processor;
    public final List<Commit> commits = new ArrayList<>();
    public final List<Tuple> log = new ArrayList<>();
    private final Strategies strategies;
    private final UUID epoch = UUID.randomUUID();

    public Bench(Emission... definitions) {
        this(Strategies.standard(), definitions);
    }

    public Bench(Strategies strategies, Emission... definitions) {
        this.strategies = strategies;
        this.processor = new Processor(strategies);
        submit(definitions);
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
        new Admission(LIMITS, strategies).problemWith(submission).ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        return submit(submission);
    }

    /** Appends what only the membrane may write, without asking the books. */
    public List<String> append(Emission... emissions) {
        return commit(new Submission.Emissions(List.of(emissions), null, null), List.of(emissions));
    }

    public List<String> submit(Submission submission) {
        LogState.Decision decision = books.decide(submission);
        if (decision instanceof LogState.Settle settle && settle.outcome() instanceof Outcome.Rejected rejected) {
            throw new IllegalArgumentException(rejected.reason());
        }
        return decision instanceof LogState.Wind wind ? commit(submission, wind.emissions()) : List.of();
    }

    private List<String> commit(Submission submission, List<Emission> emissions) {
        Wave wave = new Wave(books.nextOffset(), emissions, LIMITS);
        while (!wave.isOver()) {
            wave.extend(processor.process(wave.generation()));
        }
        Draft draft = new Draft(books, START.plusSeconds(commits.size()), epoch);
        draft.add(submission, wave);
        commits.add(draft.seal().orElseThrow());
        log.addAll(wave.tuples());
        return wave.tuples().stream().skip(wave.submitted()).map(Bench::name).toList();
    }

    private static String name(Tuple tuple) {
        if (tuple.kind() == Kind.KNOT_READY) {
            return "ready " + tuple.payload().text("knotId");
        }
        String uid = tuple.fact().data().text("uid");
        return tuple.fact().type() + (uid == null ? "" : " " + uid);
    }

    public OpenRequest open(String key, String uid) {
        return books.ledger().openRequests().stream()
                .filter(request -> request.handle().equals(new CorrelationId(key, uid)))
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

    public Reading reading() {
        LogReader reader = new LogReader(strategies);
        log.forEach(reader::accept);
        return reader.reading();
    }

    /** Checks that recovery and a reader of the bare log both arrive where this machine is. */
    public void assertReplaysAlike() {
        Replay replay = new Replay(strategies, 100);
        commits.forEach(commit -> replay.apply(commit, change -> {}));
        assertThat(replay.diverged()).isEmpty();
        List<Row> state = rows(books, processor);
        assertThat(rows(replay.books(), replay.processor())).containsExactlyInAnyOrderElementsOf(state);

        Replay restored = new Replay(strategies, 100);
        restored.restore(state::forEach);
        assertThat(rows(restored.books(), restored.processor())).containsExactlyInAnyOrderElementsOf(state);
        assertThat(reading().notes()).noneMatch(note -> note.text().contains("replay"));
    }

    private static List<Row> rows(LogState books, Processor processor) {
        List<Row> rows = new ArrayList<>();
        Replay.snapshot(books.cut(), processor.cut().orElseThrow()).writeTo(rows::add);
        return rows;
    }
}
