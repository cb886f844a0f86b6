package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An open request on its way through the membrane.
 *
 * @param data the request's data; null when it has been dropped to save memory, and must be read back
 * @param footprint that of its data, once that has been seen
 * @param shared as {@link Change.Opened#shared}
 * @param retriesMade automatic retries so far
 * @param wasSent whether this start of the machine has sent it before
 * @param isRecorded whether its next send is on record already
 */
public record PendingRequest(
        OpenRequest request,
        @Nullable JsonObject data,
        long footprint,
        JsonObject resume,
        @Nullable JsonObject shared,
        int retriesMade,
        boolean wasSent,
        boolean isRecorded) {
    static PendingRequest of(Change.Opened opened) {
        JsonObject data = opened.data();
        return new PendingRequest(
                opened.request(),
                data,
                data == null ? 0 : data.footprint(),
                opened.resume(),
                opened.shared(),
                0,
                false,
                false);
    }

    /** A controller may hold what it is given, that as text, and that as bytes. */
    long bytesInFlight() {
        return 3 * (footprint + resume.footprint());
    }

    long offset() {
        return request.offset();
    }

    PendingRequest withData(@Nullable JsonObject next) {
        return new PendingRequest(
                request,
                next,
                next == null ? footprint : next.footprint(),
                resume,
                shared,
                retriesMade,
                wasSent,
                isRecorded);
    }

    PendingRequest recordedAs(OpenRequest next) {
        return new PendingRequest(next, data, footprint, resume, shared, retriesMade, wasSent, true);
    }

    PendingRequest retried() {
        return new PendingRequest(request, null, footprint, resume, shared, retriesMade + 1, true, false);
    }

    /** To be sent again at no cost to its retries. */
    PendingRequest resent() {
        return new PendingRequest(request, null, footprint, resume, shared, retriesMade, true, false);
    }

    /** What must be durable before it is sent to a controller with this policy, if anything must. */
    Optional<Submission> recordToMake(Policy policy) {
        boolean isNew = request.standing() == OpenRequest.Standing.NEW && !wasSent;
        if (isRecorded || (isNew && !policy.atMostOnce())) {
            return Optional.empty();
        }
        // An at-most-once controller is given a recovered request only if it was never sent.
        boolean isFirst = isNew || (policy.atMostOnce() && request.standing() == OpenRequest.Standing.RECOVERED);
        return Optional.of(isFirst ? new Submission.FirstSend(request) : new Submission.Redelivery(request));
    }

    /** How a tool call that was never sent breaks the {@code parameters} that its tool has now, as after a long wait for approval. */
    Optional<String> misfitOfArguments() {
        return resume.has("parameters") && request.standing() == OpenRequest.Standing.NEW
                ? ToolArguments.errorIn(requireNonNull(data).path("scope").path("args"), resume.path("parameters"))
                : Optional.empty();
    }

    /** As controllers see it; the data must be at hand. */
    Request toRequest() {
        return new Request(
                request.offset(),
                request.key(),
                request.isInference() ? FactTypes.INFERENCE_REQUEST : FactTypes.SERVICE_REQUEST,
                shared == null ? requireNonNull(data) : Items.withWholeScope(requireNonNull(data), shared),
                request.idempotencyKey(),
                request.attempt(),
                resume);
    }

    Submission failure(Cause cause, String reason) {
        return new Submission.FinalAnswer(request, List.of(request.failure(cause, reason)));
    }
}
