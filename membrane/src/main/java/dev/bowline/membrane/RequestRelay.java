package dev.bowline.membrane;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.BehaviorInterceptor;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.TypedActorContext;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;

/**
 * Carries requests to the actor of an {@link ActorController}. Each gets a child as its {@code replyTo}, which lives
 * exactly as long as the answer is wanted. An ask would not do: it has a timeout of its own, and cannot be cancelled.
 */
final class RequestRelay<T> extends AbstractBehavior<RequestRelay.Command> {
    sealed interface Command extends DeadLetterSuppression {}

    record Carry(Request request, CompletableFuture<Answer> answer) implements Command {}

    enum Signal implements Command {
        STOP,
        ACTOR_STOPPED
    }

    private record Over(ActorRef<Answer> replyTo) implements Command {}

    /** A message for a spawned behavior, with the answer that it is to bring. */
    private record Parcel<T>(T message, CompletableFuture<Answer> answer) implements DeadLetterSuppression {}

    private static final Answer STOPPED = Answer.defect("its actor has stopped");

    private final Consumer<Parcel<T>> actor;
    private final BiFunction<Request, ActorRef<Answer>, ? extends T> message;
    private final Set<ActorRef<Answer>> awaited = new HashSet<>();
    private boolean actorStopped;

    static <T> Behavior<Command> spawning(
            Behavior<T> behavior, BiFunction<Request, ActorRef<Answer>, ? extends T> message) {
        return Behaviors.setup(context -> {
            Behavior<Object> unpacking = Behaviors.intercept(Unpacker<T>::new, behavior);
            ActorRef<Object> child =
                    context.spawn(Behaviors.supervise(unpacking).onFailure(SupervisorStrategy.restart()), "actor");
            context.watchWith(child, Signal.ACTOR_STOPPED);
            return new RequestRelay<T>(context, child::tell, message);
        });
    }

    static <T> Behavior<Command> to(ActorRef<T> actor, BiFunction<Request, ActorRef<Answer>, ? extends T> message) {
        return Behaviors.setup(context -> {
            context.watchWith(actor, Signal.ACTOR_STOPPED);
            return new RequestRelay<T>(context, parcel -> actor.tell(parcel.message()), message);
        });
    }

    private RequestRelay(
            ActorContext<Command> context,
            Consumer<Parcel<T>> actor,
            BiFunction<Request, ActorRef<Answer>, ? extends T> message) {
        super(context);
        this.actor = actor;
        this.message = message;
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Carry.class, this::onCarry)
                .onMessage(Over.class, over -> {
                    awaited.remove(over.replyTo());
                    getContext().stop(over.replyTo());
                    return this;
                })
                .onMessageEquals(Signal.ACTOR_STOPPED, () -> {
                    actorStopped = true;
                    // Through each replyTo, so that an answer which the actor sent before it stopped comes first.
                    awaited.forEach(replyTo -> replyTo.tell(STOPPED));
                    return this;
                })
                .onMessageEquals(Signal.STOP, Behaviors::stopped)
                .build();
    }

    private Behavior<Command> onCarry(Carry carry) {
        CompletableFuture<Answer> answer = carry.answer();
        if (actorStopped || answer.isDone()) {
            answer.complete(STOPPED);
            return this;
        }
        ActorRef<Command> self = getContext().getSelf();
        ActorRef<Answer> replyTo = getContext().spawnAnonymous(Behaviors.receiveMessage(given -> {
            answer.complete(given);
            return Behaviors.same();
        }));
        awaited.add(replyTo);
        CompletionStage<Answer> unused = answer.whenComplete((given, problem) -> self.tell(new Over(replyTo)));
        try {
            actor.accept(new Parcel<>(message.apply(carry.request(), replyTo), answer));
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
        return this;
    }

    /** Sits between a behavior and its supervisor, where it can tell which request an exception belongs to. */
    private static final class Unpacker<T> extends BehaviorInterceptor<Object, T> {
        Unpacker() {
            super(Object.class);
        }

        @Override
        @SuppressWarnings("unchecked") // All else comes through the behavior's own, typed, self.
        public Behavior<T> aroundReceive(TypedActorContext<Object> context, Object received, ReceiveTarget<T> target) {
            if (!(received instanceof Parcel<?> parcel)) {
                return target.apply(context, (T) received);
            } else if (parcel.answer().isDone()) {
                return Behaviors.same();
            }
            try {
                return target.apply(context, (T) parcel.message());
            } catch (Exception | AssertionError e) {
                parcel.answer().completeExceptionally(e);
                throw e;
            }
        }
    }
}
