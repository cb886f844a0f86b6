package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.SnapshotKeeper;
import dev.bowline.persistence.internal.WriteAccess;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;

/** The messages that the machine actor gets from its own parts and from its handle. One that comes after its end is no fault: the {@link Lifetime} answers whoever waits. */
sealed interface Internal extends Command, DeadLetterSuppression {
    /** An operation, and where its result goes. */
    record Invocation<R>(Operation<R> operation, CompletableFuture<R> result) implements Internal {
        /** One that has a result however the machine ends. */
        static <R> Invocation<R> guarded(Operation<R> operation, CompletableFuture<R> result, Lifetime lifetime) {
            Invocation<R> invocation = new Invocation<>(operation, result);
            lifetime.guard(result, cause -> invocation.abort(cause, lifetime.lastSequence()));
            return invocation;
        }

        /** Java cannot tell the result's type from the operation's class, so whoever has matched that must be right. */
        @SuppressWarnings("unchecked")
        void complete(Object value) {
            result.complete((R) value);
        }

        /** All that reached the inbox has its reply by the time that the machine ends, so this was never written. */
        private void abort(MachineException cause, long lastSequence) {
            Reply refused = new Reply.Refused(Failures.describe(cause), true);
            if (operation instanceof Operation.Write) {
                complete(refused);
            } else if (operation instanceof Operation.AppendEach each) {
                complete(Collections.nCopies(each.submissions().size(), refused));
            } else if (operation instanceof Operation.AwaitHeadAfter follow
                    && cause.problem() == MachineException.Problem.STOPPED
                    && lastSequence <= follow.sequence()) {
                complete(new Head(0, 0));
            } else {
                result.completeExceptionally(cause);
            }
        }
    }

    /** Work for the machine actor's thread, from one of its own parts. */
    record Task(Runnable work) implements Internal {}

    /** The lock has been taken or lost. */
    record AccessChanged(WriteAccess.State state) implements Internal {}

    /** The engine is ready. */
    record Recovered(ActorRef<LogActor.Command> log, Consumer<SnapshotKeeper.Save> keeper, Recovery.Position position)
            implements Internal {}

    /** A step's commit is durable, or it had none. */
    record Committed(MachineState.Stepped step, Head head) implements Internal {}

    /**
     * Why the engine is about to stop.
     *
     * @param suspect how many submissions, from the first that the log has, may have been written or have caused this
     */
    record Broken(Throwable cause, int suspect) implements Internal {}

    /** Steps in the machine's own life. */
    enum Tick implements Internal {
        ENGINE_STOPPED,
        RESTART,
        MEMBRANE_STOPPED,
        STOP,
        DRAINED,
        END
    }
}
