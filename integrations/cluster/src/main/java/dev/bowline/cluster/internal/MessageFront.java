package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.internal.AbstractMachine;
import dev.bowline.actors.internal.Messages;
import dev.bowline.actors.internal.Subscription;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** {@link Machine#ref} for a clustered machine: a local actor that turns each message into an operation. */
final class MessageFront {
    private MessageFront() {}

    static Behavior<Command> of(AbstractMachine machine) {
        return Behaviors.receive((context, message) -> {
            if (message instanceof Command.Subscribe subscribe) {
                context.spawnAnonymous(Subscription.create(
                        machine.id(), machine.tuples(subscribe.fromOffset()), subscribe.subscriber()));
            } else {
                Messages.serve(message, machine::ask);
            }
            return Behaviors.same();
        });
    }
}
