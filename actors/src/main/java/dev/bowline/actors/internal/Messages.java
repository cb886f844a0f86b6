package dev.bowline.actors.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.core.internal.log.Submission;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Turns the public messages into {@link Operation}s, and their results into replies. */
public final class Messages {
    /** Carries operations out. */
    public interface Target {
        <R> CompletionStage<R> ask(Operation<R> operation);
    }

    private Messages() {}

    /** For any but {@link Command.Subscribe}. */
    public static void serve(Command message, Target machine) {
        if (message instanceof Command.Submit submit) {
            Submission.Emissions submission =
                    new Submission.Emissions(submit.emissions(), submit.id(), submit.bookmark());
            machine.ask(new Operation.Append(submission)).thenAccept(submit.replyTo()::tell);
        } else if (message instanceof Command.Intervene intervene) {
            machine.ask(new Operation.Intervene(intervene.id(), intervene.intervention()))
                    .thenAccept(intervene.replyTo()::tell);
        } else if (message instanceof Command.Respond respond) {
            Intervention answer = new Intervention.Respond(respond.key(), respond.uid(), respond.result());
            serve(new Command.Intervene(null, answer, respond.replyTo()), machine);
        } else if (message instanceof Command.Cancel cancel) {
            serve(new Command.Intervene(null, new Intervention.Cancel(cancel.key()), cancel.replyTo()), machine);
        } else if (message instanceof Command.Retry retry) {
            Intervention again = new Intervention.Retry(retry.key(), retry.uid());
            serve(new Command.Intervene(null, again, retry.replyTo()), machine);
        } else if (message instanceof Command.AwaitQuiescence await) {
            machine.ask(new Operation.AwaitQuiescence(await.key()))
                    .exceptionally(problem -> new Quiescence(List.of(Failures.describe(Failures.rootOf(problem)))))
                    .thenAccept(await.replyTo()::tell);
        }
    }
}
