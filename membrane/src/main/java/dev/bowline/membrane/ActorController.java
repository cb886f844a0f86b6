package dev.bowline.membrane;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.jspecify.annotations.Nullable;

/**
 * A controller that is an actor of yours. It claims the services that say {@code function: NAME} or {@code via: NAME},
 * and sends the actor one message for each request. The first {@link Answer} to its {@code replyTo} counts.
 *
 * <pre>{@code
 * ActorController.of("ship", Behaviors.receiveMessage(call -> {
 *     call.replyTo().tell(Answer.result(depot.book(call.request().key())));
 *     return Behaviors.same();
 * }));
 * }</pre>
 *
 * <p>After a timeout or a cancellation {@code replyTo} stops, so the actor can watch it to give up early. If the actor
 * itself stops, its requests stay open, as {@linkplain Answer#defect defects}.
 */
public final class ActorController implements Controller {
    /** The message for an actor that has no protocol of its own. */
    public record Call(Request request, ActorRef<Answer> replyTo) {}

    private static final AtomicLong NAMES = new AtomicLong();

    private final String name;
    private final Behavior<RequestRelay.Command> relay;
    private final Predicate<Request> claims;
    private final Policy policy;

    private volatile @Nullable ActorRef<RequestRelay.Command> running;
    private @Nullable ActorSystem<?> system;
    private int machines;

    private ActorController(
            String name, Behavior<RequestRelay.Command> relay, Predicate<Request> claims, Policy policy) {
        this.name = name;
        this.relay = relay;
        this.claims = claims;
        this.policy = policy;
    }

    /**
     * Spawns the behavior when the machine starts, and stops it with the machine. If it throws on a request, that request
     * fails with the cause {@code error} and the behavior is restarted with its mailbox. A request that is withdrawn while
     * it is in the mailbox is never delivered.
     */
    public static ActorController of(String name, Behavior<Call> behavior) {
        return of(name, behavior, Call::new);
    }

    /** As {@link #of(String, Behavior)}, with each request made into a message of the behavior's own. */
    public static <T> ActorController of(
            String name, Behavior<T> behavior, BiFunction<Request, ActorRef<Answer>, ? extends T> message) {
        return named(name, RequestRelay.spawning(behavior, message));
    }

    /** Sends requests to an actor that you run and supervise. It is not stopped with the machine. */
    public static ActorController of(String name, ActorRef<Call> actor) {
        return of(name, actor, Call::new);
    }

    /** As {@link #of(String, ActorRef)}, with each request made into a message of the actor's own. */
    public static <T> ActorController of(
            String name, ActorRef<T> actor, BiFunction<Request, ActorRef<Answer>, ? extends T> message) {
        return named(name, RequestRelay.to(actor, message));
    }

    private static ActorController named(String name, Behavior<RequestRelay.Command> relay) {
        Predicate<Request> isNamed =
                request -> request.function().or(request::via).equals(Optional.of(name));
        return new ActorController(name, relay, isNamed, Policy.DEFAULT);
    }

    /** Claims these requests instead, such as {@link Request#isForDefaultModel}. */
    public ActorController claiming(Predicate<Request> requests) {
        return new ActorController(name, relay, requests, policy);
    }

    public ActorController withPolicy(Policy next) {
        return new ActorController(name, relay, claims, next);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Policy policy() {
        return policy;
    }

    @Override
    public boolean claims(Request request) {
        return claims.test(request);
    }

    /** Machines that are given the same controller share its actor, which ends with the last of them. */
    @Override
    public synchronized void start(ControllerContext context) {
        if (machines == 0) {
            running = context.system().systemActorOf(relay, "bowline-relay-" + NAMES.incrementAndGet(), Props.empty());
            system = context.system();
        } else if (!context.system()
                .classicSystem()
                .equals(requireNonNull(system).classicSystem())) {
            throw new IllegalStateException("the controller " + name + " is running in another actor system");
        }
        machines++;
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        requireNonNull(running, "the controller was not started").tell(new RequestRelay.Carry(request, answer));
        return answer;
    }

    @Override
    public synchronized void stop() {
        if (machines > 0 && --machines == 0) {
            requireNonNull(running).tell(RequestRelay.Signal.STOP);
        }
    }
}
