package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.internal.MembraneActor;
import dev.bowline.membrane.internal.QuiescenceWaiter;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Turns the public messages into the internal ones that {@link Machine} also sends. */
final class Messages {
    private Messages() {}

    /** For any but {@link Command.Subscribe}: an {@link Internal.Offer} or an {@link Internal.After}. */
    static Internal translate(Command message, Lifetime lifetime, ActorRef<Command> machine) {
        if (message instanceof Command.Submit submit) {
            return new Internal.Offer(
                    new Submission.Emissions(submit.emissions(), submit.id(), submit.bookmark()),
                    guarded(submit.replyTo()::tell, lifetime));
        } else if (message instanceof Command.Cancel cancel) {
            return cancel(cancel.key(), cancel.replyTo()::tell);
        } else if (message instanceof Command.Retry retry) {
            return retry(retry.key(), retry.uid(), retry.replyTo()::tell);
        } else if (message instanceof Command.Respond respond) {
            Consumer<Reply> reply = guarded(respond.replyTo()::tell, lifetime);
            return respond(new CorrelationId(respond.key(), respond.uid()), respond.result(), reply, machine);
        }
        Command.AwaitQuiescence await = (Command.AwaitQuiescence) message;
        Consumer<Quiescence> reply =
                lifetime.guard(await.replyTo()::tell, cause -> await.replyTo().tell(defect(cause)));
        return awaitQuiescence(await.key(), reply);
    }

    /** A reply that is given even if the machine ends with the submission somewhere on its way. */
    static Consumer<Reply> guarded(Consumer<Reply> reply, Lifetime lifetime) {
        // All that reached the inbox has its reply by the time the lifetime ends, so this one was never written.
        return lifetime.guard(reply, cause -> reply.accept(new Reply.Refused(Failures.describe(cause), true)));
    }

    static Internal cancel(@Nullable String key, Consumer<Reply> reply) {
        return new Internal.Offer(new Submission.Cancellation(key, "cancelled by a caller"), reply);
    }

    static Internal retry(@Nullable String key, String uid, Consumer<Reply> reply) {
        return new Internal.Offer(new Submission.Retry(new CorrelationId(key, uid)), reply);
    }

    static Internal respond(CorrelationId handle, Json result, Consumer<Reply> reply, ActorRef<Command> machine) {
        MembraneActor.Respond respond = new MembraneActor.Respond(
                handle,
                result,
                answer -> machine.tell(new Internal.Offer(answer, reply)),
                reason -> reply.accept(new Reply.Refused(reason)));
        return new Internal.After(view -> view.membrane().tell(respond), full -> reply.accept(new Reply.Overloaded()));
    }

    static Internal awaitQuiescence(@Nullable String key, Consumer<Quiescence> reply) {
        QuiescenceWaiter lull = new QuiescenceWaiter(key, defects -> reply.accept(new Quiescence(defects)));
        return new Internal.After(
                view -> view.membrane().tell(new MembraneActor.Await(lull)), full -> reply.accept(defect(full)));
    }

    private static Quiescence defect(MachineException cause) {
        return new Quiescence(List.of(Failures.describe(cause)));
    }

    /** What a failed machine becomes: it stays to tell each sender why, until it is stopped. */
    static Behavior<Command> refusing(MachineException failure, Lifetime ended) {
        return Behaviors.receive((context, message) -> {
            // Whatever is guarded by the lifetime is answered by it.
            Command internal = message instanceof Internal || message instanceof Command.Subscribe
                    ? message
                    : translate(message, ended, context.getSelf());
            if (internal instanceof Internal.Offer offer) {
                offer.reply().accept(new Reply.Refused(Failures.describe(failure), true));
            }
            return message == Internal.Tick.STOP ? Behaviors.stopped() : Behaviors.same();
        });
    }
}
