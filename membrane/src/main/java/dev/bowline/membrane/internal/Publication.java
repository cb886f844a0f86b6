package dev.bowline.membrane.internal;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.internal.definition.Unfold;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a controller's result becomes: the emissions that answer its request, or the reason that it is unusable. */
public sealed interface Publication {
    record Accepted(List<Emission> emissions) implements Publication {}

    record Unusable(Answer.Failed failure) implements Publication {}

    /** A caller's result as a submission. It is checked in its turn, against the request as it stands then. */
    static Submission response(CorrelationId id, Json result, Limits limits) {
        return new Submission.Response(id, result, request -> {
            Publication publication = of(request, request.terms(), JsonObject.EMPTY, Answer.result(result), limits);
            if (publication instanceof Unusable unusable) {
                throw new IllegalArgumentException(unusable.failure().reason());
            }
            return ((Accepted) publication).emissions();
        });
    }

    static Publication of(
            OpenRequest request, JsonObject data, JsonObject resume, Answer.Result result, Limits limits) {
        Json value = result.value();
        try {
            // Sizes come first, so that an absurd answer is neither validated nor unfolded.
            Optional<String> excess =
                    limits.exceededBy(List.of(Emission.fact(null, "result", JsonObject.of("result", value))));
            List<Emission> emissions = new ArrayList<>();
            if (excess.isEmpty()) {
                if (result.reasoning() != null && !result.reasoning().isBlank()) {
                    String type = request.isInference() ? FactTypes.INFERENCE_REASONING : FactTypes.SERVICE_REASONING;
                    emissions.add(Emission.fact(
                            request.key(),
                            type,
                            request.correlation()
                                    .put("reasoning", result.reasoning())
                                    .build()));
                }
                emissions.addAll(
                        request.isInference()
                                ? List.of(inferred(request, data, resume, value))
                                : published(request, data, value));
                excess = limits.exceededBy(emissions);
            }
            return excess.isEmpty()
                    ? new Accepted(emissions)
                    : new Unusable(Answer.failed(Cause.LIMIT, "the answer is too large: " + excess.get()));
        } catch (RuntimeException e) {
            String reason = e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : Reasons.of(e);
            return new Unusable(Answer.retryable(Cause.INVALID, reason, Duration.ZERO));
        }
    }

    private static Emission inferred(OpenRequest request, JsonObject data, JsonObject resume, Json value) {
        if (Agent.isChat(data)) {
            JsonObject.Builder response = request.correlation().putAll(ChatReplies.fieldsOf(value, data, resume));
            return Emission.fact(request.key(), FactTypes.INFERENCE_RESPONSE, response.build());
        }
        if (!(value.path("state") instanceof JsonString state)
                || !(value.path("grade") instanceof JsonNumber grade)
                || grade.asDouble() < 0
                || grade.asDouble() > 1) {
            throw new IllegalArgumentException("an inference must give a string as its state and a grade from 0 to 1");
        }
        JsonObject.Builder response = request.correlation().put("state", state).put("grade", grade);
        return Emission.fact(
                request.key(),
                FactTypes.INFERENCE_RESPONSE,
                response.putIfPresent("lane", data.get("lane")).build());
    }

    private static List<Emission> published(OpenRequest request, JsonObject data, Json value) {
        if (data.has("schema")) {
            Schemas.violation(data.path("schema"), "result", value).ifPresent(violation -> {
                throw new IllegalArgumentException("the result does not fit its schema: " + violation);
            });
        }
        if (request.writes() == null) {
            return Unfold.sow(request.key(), data, value);
        }
        JsonObject.Builder answer =
                request.correlation().put("result", value).putIfPresent("carried", request.carried());
        String answerKey = data.text("answerKey");
        if (answerKey != null) {
            answer.put("requestKey", request.key());
        }
        return List.of(Emission.fact(answerKey == null ? request.key() : answerKey, request.writes(), answer.build()));
    }
}
