package dev.bowline.actors.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.core.Tuple;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.javadsl.Source;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds one subscriber. The stream runs on this actor's materializer, so it ends when either side does. */
public final class Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** Either side has ended. */
    public record Over() implements DeadLetterSuppression {}

    private Subscription() {}

    public static Behavior<Over> create(String machineId, Source<Tuple, NotUsed> tuples, ActorRef<Tuple> subscriber) {
        return Behaviors.setup(context -> {
            context.watchWith(subscriber, new Over());
            ActorRef<Over> self = context.getSelf();
            // Pekko's stage would run its dependants on the common pool.
            tuples.runForeach(subscriber::tell, Materializer.createMaterializer(context))
                    .whenCompleteAsync(
                            (done, problem) -> {
                                if (problem != null && !(Failures.rootOf(problem) instanceof MachineException)) {
                                    LOG.error(
                                            "machine {}: a subscription has ended: {}",
                                            machineId,
                                            Failures.describe(Failures.rootOf(problem)));
                                }
                                self.tell(new Over());
                            },
                            context.getExecutionContext());
            return Behaviors.receiveMessage(over -> Behaviors.stopped());
        });
    }
}
