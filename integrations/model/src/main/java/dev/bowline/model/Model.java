package dev.bowline.model;

import dev.bowline.membrane.Answer;
import dev.bowline.membrane.ControllerContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A way to reach a language model. */
interface Model {
    /** The provider's name for it, if that is known. */
    Optional<String> name();

    void start(ControllerContext context);

    /** Sends the exchange's prompt once, without blocking. Cancelling the answer ends the call. */
    CompletableFuture<Answer> ask(Exchange exchange);
}
