package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.internal.Router;
import dev.bowline.membrane.internal.Wiring;
import dev.bowline.persistence.internal.Commits;
import dev.bowline.persistence.internal.Plugins;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.Props;

/** Everything that one running machine is made of, fixed at its start. */
record Setup(
        String id,
        Settings settings,
        Strategies strategies,
        Optional<List<Emission>> programme,
        boolean mayDropState,
        Set<String> mayRedefine,
        Router router,
        Map<String, Policy> policies,
        AlarmClock clock,
        Plugins plugins,
        WriterEpoch tenure,
        Commits commits,
        BlobStore blobs,
        Executor blocking,
        Meters meters,
        Watches watches,
        Lifetime lifetime) {

    static final DispatcherSelector DISPATCHER = DispatcherSelector.fromConfig("bowline.dispatcher");
    static final Props MACHINE_PROPS = DISPATCHER.withMailboxFromConfig("bowline.mailbox");
    static final DispatcherSelector ENGINE_DISPATCHER = DispatcherSelector.fromConfig("bowline.engine-dispatcher");

    Wiring wiring(Consumer<List<Submission>> inbox) {
        return new Wiring(
                id,
                clock,
                meters.registry(),
                inbox,
                this::readBack,
                settings.limits(),
                settings.chainDepth(),
                settings.chainSize(),
                settings.lockstep());
    }

    private CompletionStage<JsonObject> readBack(OpenRequest request) {
        return readBack(request, 0);
    }

    /** A journal that is away for a while must not strand a request, so this is as patient as the log itself. */
    private CompletionStage<JsonObject> readBack(OpenRequest request, int failures) {
        return commits.at(request.origin().sequence())
                .thenApply(commit -> commit.at(request.offset()).fact().data())
                .exceptionallyCompose(problem -> {
                    if (failures >= settings.restartsMax()
                            || Failures.rootOf(problem) instanceof DamagedJournalException) {
                        return CompletableFuture.failedStage(problem);
                    }
                    return commits.pause(settings.backoffAfter(failures + 1))
                            .thenCompose(done -> readBack(request, failures + 1));
                });
    }

    /** The head once it has passed this commit; nothing if the machine stops before that. */
    CompletionStage<Optional<Head>> headAfter(long sequence, ActorRef<Command> machine) {
        CompletableFuture<Optional<Head>> head = new CompletableFuture<>();
        machine.tell(new Internal.Follow(sequence, lifetime.guard(head::complete, cause -> {
            if (cause.problem() == MachineException.Problem.STOPPED && lifetime.lastSequence() <= sequence) {
                head.complete(Optional.empty());
            } else {
                head.completeExceptionally(cause);
            }
        })));
        return head;
    }
}
