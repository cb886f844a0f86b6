package dev.bowline.actors.internal;

import dev.bowline.actors.Machine;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.UniqueKillSwitch;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** The outcome that a caller of {@code emitAndAwait} waits for. */
public record Awaited(@Nullable String key, List<String> factTypes, Duration timeout) {
    public Awaited {
        if (factTypes.isEmpty()) {
            throw new IllegalArgumentException("name at least one fact type to wait for");
        } else if (timeout.isNegative() || timeout.isZero() || timeout.toDays() > 100) {
            throw new IllegalArgumentException("the timeout must be positive, and 100 days at most");
        }
    }

    public boolean isMetBy(Tuple tuple) {
        return Objects.equals(key, tuple.key())
                && tuple.kind() == Kind.FACT
                && factTypes.contains(tuple.fact().type());
    }

    /** A future for the outcome, which fails by itself when the timeout has passed. */
    public CompletableFuture<Fact> begin(ActorSystem<?> system) {
        CompletableFuture<Fact> outcome = new CompletableFuture<>();
        Cancellable alarm = system.scheduler()
                .scheduleOnce(
                        timeout,
                        () -> outcome.completeExceptionally(new TimeoutException(
                                "no " + String.join(" or ", factTypes) + " came on key " + key + " within "
                                        + timeout.toMillis() + " ms; explain(key) says what it is waiting for")),
                        system.executionContext());
        CompletionStage<Fact> unused = outcome.whenComplete((fact, problem) -> alarm.cancel());
        return outcome;
    }

    private static Throwable explained(Throwable problem, long receipt) {
        return Stages.causeOf(problem) instanceof TrimmedException trimmed
                ? new TrimmedException(
                        "the submission was taken at offset " + receipt
                                + ", but a trim may have removed its outcome: the log starts at offset "
                                + trimmed.firstOffset(),
                        trimmed.firstOffset())
                : problem;
    }

    /** Reads the log until the outcome is found in it, or is no longer wanted. */
    public void search(Machine machine, long fromOffset, CompletableFuture<Fact> outcome) {
        Source<Tuple, NotUsed> log = key == null ? machine.tuples(fromOffset) : machine.tuples(fromOffset, key);
        Pair<UniqueKillSwitch, CompletionStage<Tuple>> running = log.viaMat(KillSwitches.single(), Keep.right())
                .filter(this::isMetBy)
                .toMat(Sink.head(), Keep.both())
                .run(machine.system());
        running.second().whenComplete((tuple, problem) -> {
            boolean unused = problem == null
                    ? outcome.complete(tuple.fact())
                    : outcome.completeExceptionally(explained(problem, fromOffset));
        });
        CompletionStage<Fact> unused =
                outcome.whenComplete((fact, problem) -> running.first().shutdown());
    }
}
