package dev.bowline.membrane.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open request on its way through the membrane.
 *
 * @param data the request's data; null when it has been dropped to save memory, and must be read back
 * @param retriesMade automatic retries so far
 */
public record PendingRequest(OpenRequest request, @Nullable JsonObject data, JsonObject resume, int retriesMade) {
    long offset() {
        return request.offset();
    }

    PendingRequest withData(@Nullable JsonObject next) {
        return new PendingRequest(request, next, resume, retriesMade);
    }

    PendingRequest withRequest(OpenRequest next) {
        return new PendingRequest(next, data, resume, retriesMade);
    }

    PendingRequest retried() {
        return new PendingRequest(request, null, resume, retriesMade + 1);
    }

    /** As controllers see it; the data must be at hand. */
    Request toRequest() {
        return new Request(
                request.offset(),
                request.key(),
                request.isInference() ? FactTypes.INFERENCE_REQUEST : FactTypes.SERVICE_REQUEST,
                requireNonNull(data),
                request.idempotencyKey(),
                request.attempt(),
                resume);
    }

    Submission failure(Cause cause, String reason) {
        return new Submission.FinalAnswer(request, List.of(request.failure(cause, reason)));
    }
}
