package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Subscription;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** {@link Machine#ref} for a clustered machine: a local actor that turns each message into the machine's stage. */
final class MessageFront {

    private MessageFront() {}

    static Behavior<Command> of(Machine machine) {
        return Behaviors.receive((context, message) -> {
            if (message instanceof Command.Submit submit) {
                reply(machine.emit(submit.id(), submit.emissions(), submit.bookmark()), submit.replyTo());
            } else if (message instanceof Command.Respond respond) {
                reply(machine.respond(respond.key(), respond.uid(), respond.result()), respond.replyTo());
            } else if (message instanceof Command.Cancel cancel) {
                reply(machine.cancel(cancel.key()), cancel.replyTo());
            } else if (message instanceof Command.Retry retry) {
                reply(machine.retry(retry.key(), retry.uid()), retry.replyTo());
            } else if (message instanceof Command.AwaitQuiescence await) {
                (await.key() == null ? machine.quiescence() : machine.quiescence(await.key()))
                        .whenComplete((done, problem) -> await.replyTo()
                                .tell(new Quiescence(
                                        problem == null
                                                ? List.of()
                                                : List.of(Verdict.of(problem).reason()))));
            } else if (message instanceof Command.Subscribe subscribe) {
                context.spawnAnonymous(Subscription.create(
                        machine.id(), machine.tuples(subscribe.fromOffset()), subscribe.subscriber()));
            }
            return Behaviors.same();
        });
    }

    private static void reply(CompletionStage<Receipt> submitted, ActorRef<Reply> replyTo) {
        CallHandler.replyOf(submitted).thenAccept(replyTo::tell);
    }
}
