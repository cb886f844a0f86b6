package dev.bowline.actors.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Reply;
import dev.bowline.core.internal.log.Submission;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** Turns the public messages into {@link Operation}s, and their results into replies. */
public final class Messages {
    /** Carries operations out. */
    public interface Target {
        <R> CompletionStage<R> ask(Operation<R> operation);
    }

    /** A message that asks for a write. */
    public record Written(Operation.Write operation, ActorRef<Reply> replyTo) {}

    private Messages() {}

    /** Null if the message writes nothing. */
    public static @Nullable Written writeOf(Command message) {
        if (message instanceof Command.Submit submit) {
            return new Written(
                    new Operation.Append(new Submission.Emissions(submit.emissions(), submit.id(), submit.bookmark())),
                    submit.replyTo());
        } else if (message instanceof Command.Intervene intervene) {
            return new Written(new Operation.Intervene(intervene.id(), intervene.intervention()), intervene.replyTo());
        } else if (message instanceof Command.Respond respond) {
            return withNoId(
                    new Intervention.Respond(respond.key(), respond.uid(), respond.result()), respond.replyTo());
        } else if (message instanceof Command.Retry retry) {
            return withNoId(new Intervention.Retry(retry.key(), retry.uid()), retry.replyTo());
        }
        return message instanceof Command.Cancel cancel
                ? withNoId(new Intervention.Cancel(cancel.key()), cancel.replyTo())
                : null;
    }

    private static Written withNoId(Intervention intervention, ActorRef<Reply> replyTo) {
        return new Written(new Operation.Intervene(null, intervention), replyTo);
    }

    /** For any but {@link Command.Subscribe}. */
    public static void serve(Command message, Target machine) {
        Written written = writeOf(message);
        if (written != null) {
            machine.ask(written.operation()).thenAccept(written.replyTo()::tell);
        } else if (message instanceof Command.AwaitQuiescence await) {
            machine.ask(new Operation.AwaitQuiescence(await.key()))
                    .exceptionally(problem -> new Quiescence(List.of(Failures.describe(Failures.rootOf(problem)))))
                    .thenAccept(await.replyTo()::tell);
        }
    }
}
