package dev.bowline.actors;

import dev.bowline.actors.internal.Membership;
import dev.bowline.actors.internal.Patience;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.internal.ReadBack;
import dev.bowline.membrane.internal.Router;
import dev.bowline.membrane.internal.Wiring;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.Props;

/**
 * Everything that one running machine is made of, fixed at its start.
 *
 * @param id that of its log
 * @param clock for submissions and deadlines
 * @param steadyClock for timeouts and backoff
 * @param controllers started once the log may be written, unless they have been by then
 * @param membership empty outside a cluster
 * @param reading threads that may block on the journal
 */
record Setup(
        String id,
        Launcher launcher,
        Launcher.Recipe recipe,
        Settings settings,
        Router router,
        Map<String, Policy> policies,
        List<String> atMostOnce,
        AlarmClock clock,
        AlarmClock steadyClock,
        StateRoom room,
        Storage storage,
        DeferredControllers controllers,
        WriterEpoch epoch,
        Optional<Membership> membership,
        Executor reading,
        Meters meters,
        Watches watches,
        Lifetime lifetime) {

    static final DispatcherSelector DISPATCHER = DispatcherSelector.fromConfig("bowline.dispatcher");
    static final Props MACHINE_PROPS = DISPATCHER.withMailboxFromConfig("bowline.mailbox");
    static final DispatcherSelector ENGINE_DISPATCHER = DispatcherSelector.fromConfig("bowline.engine-dispatcher");

    /** More than can have been written with no reply when a node dies. */
    private static final int PARTITION_IDS_MIN = 10_000;

    JournalReader journal() {
        return storage.journal();
    }

    /** For the next commit. The room for state depends on what other machines hold by now. */
    MachineState.Writer writer() {
        return new MachineState.Writer(
                epoch.epoch(),
                atMostOnce,
                settings.limits(),
                settings.groupTuples(),
                settings.groupBytes(),
                room.limit(),
                partition());
    }

    /** The partitions share the machine's window, so that more of them take no more heap. */
    int idWindow() {
        return Math.max(settings.idWindow() / partition().count(), Math.min(settings.idWindow(), PARTITION_IDS_MIN));
    }

    Partition partition() {
        return membership.map(Membership::partition).orElse(Partition.WHOLE);
    }

    Wiring wiring(Consumer<List<Submission>> inbox) {
        return new Wiring(
                id,
                steadyClock,
                recipe.random(),
                meters.registry(),
                recipe.tracing(),
                inbox,
                this::readBack,
                launcher.blobWaits(),
                launcher.drafts(),
                settings.limits(),
                settings.chainDepth(),
                settings.lockstep());
    }

    /** A journal that is away for a while must not strand a request, so this is as patient as the log itself. */
    private CompletionStage<List<JsonObject>> readBack(ReadBack asked) {
        return new Patience(
                        launcher.system(),
                        settings,
                        reading,
                        lifetime.ended().toCompletableFuture()::isDone,
                        settings.restartsMax())
                .read(() -> asked.from(this::dataOf));
    }

    private JsonObject dataOf(OpenRequest request) {
        return journal()
                .request(request.commit().sequence(), request.offset())
                .tuple()
                .fact()
                .data();
    }
}
