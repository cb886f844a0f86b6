package dev.bowline.membrane;

import dev.bowline.core.Fact;
import dev.bowline.membrane.internal.Router;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Answers a machine's requests. Each controller runs in an actor of its own, and sees a request only once it is
 * durable.
 */
public interface Controller {
    /** Unique within a machine. Settings under {@code bowline.controllers.<name>} override {@link #policy}. */
    String name();

    /**
     * Whether this controller answers the request. It must be quick and thread-safe, and depend on the request alone.
     * Two controllers that claim one request are a defect.
     */
    boolean claims(Request request);

    /**
     * Starts work on a request, without blocking; calls never overlap. An exception, thrown or in the stage, is a failure with the cause
     * {@code error}, retried if the policy allows. When the answer is no longer wanted (after a timeout, a
     * cancellation or a stop), the stage's {@code CompletableFuture} is cancelled.
     */
    CompletionStage<Answer> discharge(Request request);

    /**
     * As {@link #discharge(Request)}, for a controller that has a queue of its own. If the request must wait there, give
     * {@code queued}, before returning, a stage that completes at its turn. Its timeout stands still until then, and then starts afresh.
     */
    default CompletionStage<Answer> discharge(Request request, Consumer<CompletionStage<?>> queued) {
        return discharge(request);
    }

    default Policy policy() {
        return Policy.DEFAULT;
    }

    /** Called once, before any request is offered. An exception stops the machine from starting. */
    default void start(ControllerContext context) {}

    /** Called once when the machine stops, to release what {@link #start} acquired. */
    default void stop() {}

    /**
     * Says of a sample request, such as a programme's compiler makes, whether a machine with these controllers would answer it.
     * Two controllers that share a name or claim one request are an {@link IllegalArgumentException}.
     */
    static Predicate<Fact> claimsOf(List<Controller> controllers) {
        Router router = new Router(controllers);
        return sample -> router.claimantOfSpecimen(sample).isPresent();
    }
}
