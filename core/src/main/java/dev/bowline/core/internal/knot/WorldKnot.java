package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A {@code semantic_evaluator} that asks the world to integrate its deltas, one request at a time. */
final class WorldKnot extends RequestingKnot<WorldKnot.Clew> {
    /**
     * What is understood so far, and what has yet to be integrated.
     *
     * @param number the n of the last request's uid
     * @param spent how many requests were made
     * @param awaited the uid of the request that is out, or that failed
     * @param failure why the awaited request failed, until it is retried
     */
    record Clew(
            String state,
            Json grade,
            Trail queued,
            int number,
            int spent,
            @Nullable String awaited,
            @Nullable String failure) {}

    private static final Set<String> NEWS =
            Set.of(FactTypes.INFERENCE_RESPONSE, FactTypes.INFERENCE_FAILED, FactTypes.RETRY);

    private static final Clew EMPTY = new Clew("", JsonNumber.of(0), Trail.EMPTY, 0, 0, null, null);

    private final Questions questions;
    private final @Nullable String lane;
    private final int budget;

    WorldKnot(String id, Fields config) {
        super(id, config.child("wind"), NEWS);
        Fields wind = config.child("wind");
        this.questions = Questions.parse(config.child("condition"));
        this.lane = wind.textOrNull("lane");
        this.budget = wind.limit("budget");
    }

    @Override
    public Clew emptyClew() {
        return EMPTY;
    }

    @Override
    public @Nullable Clew take(Clew clew, Fact fact, Occasion occasion) {
        Variables variables = Rule.variables(fact, occasion.key());
        if (answersThisKnot(fact)
                ? clew.awaited() == null || !clew.awaited().equals(fact.data().text("uid"))
                : rules.stream().noneMatch(rule -> rule.accepts(fact, variables))) {
            return null;
        }
        return answersThisKnot(fact) ? answered(clew, fact) : queued(clew, fact, variables);
    }

    @Override
    public Clew asked(Clew clew, Fact request) {
        String uid = CorrelationId.in(null, request).uid();
        int number = (int) CorrelationId.numberIn(uid, '#').orElse(0);
        return clew.awaited() == null
                ? new Clew(clew.state(), clew.grade(), Trail.EMPTY, number, clew.spent() + 1, uid, null)
                : new Clew(clew.state(), clew.grade(), clew.queued(), number, clew.spent(), uid, null);
    }

    private static Clew answered(Clew clew, Fact answer) {
        Fields data = new Fields(answer.data());
        if (!answer.type().equals(FactTypes.INFERENCE_RESPONSE)) {
            // The uid stays awaited, so that the answer to a retry frees the clew.
            String reason = answer.type().equals(FactTypes.RETRY)
                    ? null
                    : requireNonNullElse(data.textOrNull("reason"), "no reason given");
            return new Clew(
                    clew.state(), clew.grade(), clew.queued(), clew.number(), clew.spent(), clew.awaited(), reason);
        }
        Json grade = JsonNumber.of(data.required("grade", Json::asDecimal));
        return new Clew(data.text("state"), grade, clew.queued(), clew.number(), clew.spent(), null, null);
    }

    private Clew queued(Clew clew, Fact fact, Variables variables) {
        Trail queued = clew.queued();
        for (Rule rule : rules) {
            if (rule.accepts(fact, variables)) {
                queued = queued.plus(rule.delta(fact, variables, rules.size()));
            }
        }
        return new Clew(
                clew.state(), clew.grade(), queued, clew.number(), clew.spent(), clew.awaited(), clew.failure());
    }

    @Override
    public List<Fact> requests(Clew clew, Predicate<String> isOpen) {
        if (clew.awaited() != null || clew.queued().isEmpty() || clew.spent() >= budget) {
            return List.of();
        }
        int number = clew.number() + 1;
        while (isOpen.test(id + "#" + number)) {
            number++;
        }
        return List.of(new Fact(
                FactTypes.INFERENCE_REQUEST,
                JsonObject.builder()
                        .put("knotId", id)
                        .put("uid", id + "#" + number)
                        .put("questions", JsonArray.copyOf(questions.texts()))
                        .put("state", clew.state())
                        .put("deltas", JsonArray.copyOf(clew.queued()))
                        .putIfPresent("lane", lane)
                        .build()));
    }

    @Override
    public boolean test(Clew clew) {
        return clew.awaited() == null && questions.metBy(clew.grade());
    }

    @Override
    public JsonObject understanding(Clew clew) {
        return Questions.understanding(clew.state(), clew.grade());
    }

    @Override
    public Progress progress(Clew clew) {
        if (clew.failure() != null) {
            return waiting("a retry of " + clew.awaited() + ", which failed: " + clew.failure(), true);
        } else if (clew.awaited() != null) {
            return waiting("the answer to " + clew.awaited(), false);
        } else if (clew.spent() >= budget) {
            return waiting(questions.shortfall(clew.grade()) + ", but its budget of " + budget + " is spent", true);
        }
        return new Progress(
                List.of(), rules.stream().map(Rule::lack).toList(), questions.shortfall(clew.grade()), false);
    }

    private static Progress waiting(String waitsFor, boolean stalled) {
        return new Progress(List.of(), List.of(), waitsFor, stalled);
    }

    @Override
    public long footprint(Clew clew) {
        return 200
                + StateSize.of(clew.state())
                + StateSize.of(clew.failure())
                + JsonArray.copyOf(clew.queued()).footprint();
    }

    @Override
    public Json save(Clew clew) {
        return understanding(clew).toBuilder()
                .put("queued", JsonArray.copyOf(clew.queued()))
                .put("number", clew.number())
                .put("spent", clew.spent())
                .putIfPresent("awaited", clew.awaited())
                .putIfPresent("failure", clew.failure())
                .build();
    }

    @Override
    public Clew load(Json saved) {
        Fields fields = Fields.of(saved);
        return new Clew(
                fields.text("state"),
                saved.path("grade"),
                Trail.of(saved.path("queued").asArray().items()),
                fields.limit("number"),
                fields.limit("spent"),
                fields.textOrNull("awaited"),
                fields.textOrNull("failure"));
    }
}
