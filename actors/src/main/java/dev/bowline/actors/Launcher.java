package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.Membership;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.actors.internal.Placement;
import dev.bowline.actors.internal.Settings;
import dev.bowline.config.Programme;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Emission;
import dev.bowline.core.HeapShare;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.HeldClock;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Tracing;
import dev.bowline.membrane.internal.BlobWaits;
import dev.bowline.membrane.internal.ControllerThreads;
import dev.bowline.membrane.internal.Drafts;
import dev.bowline.membrane.internal.Policies;
import dev.bowline.membrane.internal.Router;
import dev.bowline.membrane.internal.SteadyClock;
import dev.bowline.membrane.internal.SystemClock;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.Plugins;
import dev.bowline.persistence.internal.QuerySource;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StorageProvider;
import dev.bowline.persistence.internal.WriteAccess;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** Checks what a {@link MachineBuilder} has gathered, before any file is touched, and starts it. */
final class Launcher implements Blueprint {
    /** What the builder had when it was told to start. */
    record Recipe(
            String id,
            Optional<Programme> programme,
            Optional<List<Emission>> definitions,
            Strategies strategies,
            List<Controller> controllers,
            List<NamedReader> readers,
            Config overrides,
            Optional<Path> dataDirectory,
            Optional<DataSource> dataSource,
            Optional<AlarmClock> clock,
            MeterRegistry meters,
            Tracing tracing,
            LoadOptions loadOptions,
            Set<String> mayRedefine,
            RandomGenerator random,
            Function<MachineFolder, CommitStore> stores) {
        /** What a start may define afresh if it has diverged, which takes a programme. */
        Set<String> redefinable() {
            return definitions.isPresent() ? mayRedefine : Set.of();
        }
    }

    interface Spawner {
        ActorRef<Command> spawn(Behavior<Command> behavior, String name, Props props);
    }

    private record Lent(
            String machineId,
            ActorSystem<?> system,
            MeterRegistry meters,
            Tracing tracing,
            Config settings,
            BlobStore blobs,
            Executor blocking,
            Drafts drafts)
            implements ControllerContext {
        @Override
        public void generated(Request request, String text) {
            drafts.append(request, text);
        }

        @Override
        public long spareHeapBytes() {
            return Math.max(0, StateRoom.spare());
        }
    }

    private static final AtomicLong NAMES = new AtomicLong();

    private final Recipe recipe;
    private final ActorSystem<?> system;
    private final Optional<Placement> placement;
    private final Settings settings;
    private final Admission admission;
    private final Router router;
    private final Map<String, Policy> policies = new HashMap<>();
    private final Executor blocking;
    private final AlarmClock clock;
    private final AlarmClock steadyClock;
    private final BlobWaits blobWaits;
    private final Drafts drafts;

    Launcher(Recipe recipe, ActorSystem<?> system) {
        Config root =
                recipe.overrides().withFallback(system.settings().config()).resolve();
        this.recipe = recipe;
        this.system = system;
        this.placement = Placement.chosenBy(root);
        this.settings = Settings.of(root);
        List<Programme.Input> inputs = recipe.programme().map(Programme::inputs).orElse(List.of());
        this.admission =
                new Admission(settings.limits(), recipe.strategies(), fact -> FactCheck.mismatch(fact, inputs, true));
        this.router = new Router(recipe.controllers());
        this.blocking = system.dispatchers().lookup(DispatcherSelector.fromConfig("bowline.blocking-dispatcher"));
        this.clock = recipe.clock().orElseGet(() -> SystemClock.wall(system));
        this.steadyClock = recipe.clock()
                .filter(given -> !(given instanceof HeldClock))
                .<AlarmClock>map(SteadyClock::new)
                .orElseGet(() -> SystemClock.monotonic(system));
        this.blobWaits = new BlobWaits(steadyClock);
        // A character may take four bytes in a buffer that has just grown, so this is a fifth of the share.
        this.drafts = new Drafts(steadyClock, system.executionContext(), HeapShare.REPLIES.bytes() / 20);
        router.controllers()
                .forEach(controller -> policies.put(controller.name(), Policies.of(controller, settings.config())));
        recipe.definitions().ifPresent(definitions -> Preflight.check(definitions, recipe.strategies(), router));
        Preflight.checkRetests(
                recipe.definitions().orElse(List.of()), recipe.loadOptions().retested());
        recipe.programme().ifPresent(programme -> Preflight.warnOfUnwrittenTypes(programme, recipe.readers()));
    }

    Machine start(boolean ownsSystem, Spawner spawner) {
        if (placement.isPresent()) {
            return placement.get().start(this, ownsSystem);
        }
        Lifetime lifetime = new Lifetime();
        try {
            Storage storage = openStorage();
            lifetime.onEnd(storage.release());
            DeferredControllers controllers = new DeferredControllers(
                    () -> startControllers(storage.journal().blobs()));
            lifetime.onEnd(controllers::stop);
            if (storage.access().state() instanceof WriteAccess.Held) {
                controllers.start();
            }
            Machine machine = spawn(setup(id(), storage, controllers, Optional.empty(), lifetime), ownsSystem, spawner);
            Cancellable task = CoordinatedShutdown.get(system)
                    .addCancellableTask(
                            CoordinatedShutdown.PhaseServiceStop(),
                            machine.ref().path().name(),
                            () -> {
                                machine.ref().tell(Internal.Tick.STOP);
                                return lifetime.ended().exceptionally(failure -> Done.done());
                            });
            lifetime.ended().whenComplete((done, failure) -> task.cancel());
            return machine;
        } catch (RuntimeException e) {
            lifetime.release();
            throw e;
        }
    }

    @Override
    public LogWriter startLog(Storage storage, Membership membership, ActorContext<?> parent) {
        DeferredControllers shared = new DeferredControllers(() -> () -> {});
        return spawn(
                setup(storage.journal().machineId(), storage, shared, Optional.of(membership), new Lifetime()),
                false,
                parent::spawn);
    }

    @Override
    public void rehearse(JournalReader journal) {
        Recovery.rehearse(recipe, journal);
    }

    @Override
    public Runnable startControllers(BlobStore blobs) {

        Lifetime started = new Lifetime();
        try {
            for (Controller controller : router.controllers()) {
                Duration timeout =
                        requireNonNull(policies.get(controller.name())).timeout();
                Executor threads = new ControllerThreads(controller.name(), blocking, steadyClock, timeout);
                BlobStore watched = blobWaits.watch(controller.name(), blobs);
                controller.start(new Lent(
                        id(),
                        system,
                        recipe.meters(),
                        tracing(),
                        settings.config(),
                        watched,
                        task -> threads.execute(tracing().carry(task)),
                        drafts));
                started.onEnd(controller::stop);
            }
            started.onEnd(blobWaits::end);
            return started::release;
        } catch (RuntimeException e) {
            started.release();
            throw e;
        }
    }

    private Storage openStorage() {
        Config journal = settings.config().getConfig("journal");
        List<String> ids = Stream.of("plugin", "snapshot-plugin", "query-plugin")
                .map(journal::getString)
                .toList();
        boolean hasPlugins = !ids.stream().allMatch(String::isEmpty);
        boolean hasDatabase =
                !journal.getString("url").isEmpty() || dataSource().isPresent();
        if (hasPlugins && (hasDatabase || ids.contains(""))) {
            throw new ConfigException.BadValue(
                    journal.origin(),
                    "bowline.journal",
                    "give url or a DataSource, or all of plugin, snapshot-plugin and query-plugin, or none");
        } else if (hasDatabase) {
            return StorageProvider.of(journal, dataSource())
                    .open(system, id(), journal, dataDirectory(), settings.standsBy());
        }
        MachineFolder folder = MachineFolder.of(dataDirectory(), id());
        if (!hasPlugins) {
            return Storage.inFolder(system, id(), folder, recipe.stores(), settings.standsBy());
        } else if (settings.standsBy()) {
            throw new ConfigException.BadValue(
                    journal.getValue("when-locked").origin(),
                    "bowline.journal.when-locked",
                    "a journal in other plugins has no lock for a standby to wait for");
        } else if (settings.keep().isPresent()) {
            throw new ConfigException.BadValue(
                    journal.getValue("keep").origin(),
                    "bowline.journal.keep",
                    "a journal in other plugins cannot be trimmed");
        }
        BlobStore blobs = folder.blobs();
        Plugins plugins = new Plugins(ids.get(0), ids.get(1), "bowline|" + id(), true);
        JournalReader reader =
                new JournalReader(id(), new QuerySource(system, ids.get(2), plugins.persistenceId()), blobs);
        return new Storage(plugins, reader, WriteAccess.ALWAYS, reader::close);
    }

    private Setup setup(
            String logId,
            Storage storage,
            DeferredControllers controllers,
            Optional<Membership> membership,
            Lifetime lifetime) {
        Meters meters = new Meters(recipe.meters(), logId, clock);
        lifetime.onEnd(meters::close);
        StateRoom room = new StateRoom(settings.stateBytes());
        lifetime.onEnd(room::close);
        UUID epoch = new UUID(recipe.random().nextLong(), recipe.random().nextLong());
        return new Setup(
                logId,
                this,
                recipe,
                settings,
                router,
                policies,
                policies.entrySet().stream()
                        .filter(named -> named.getValue().atMostOnce())
                        .map(Map.Entry::getKey)
                        .sorted()
                        .toList(),
                clock,
                steadyClock,
                room,
                storage,
                controllers,
                new WriterEpoch(epoch.toString(), storage.plugins().shared()),
                membership,
                OneLog.readingThreads(system),
                meters,
                new Watches(),
                lifetime);
    }

    private LocalMachine spawn(Setup setup, boolean ownsSystem, Spawner spawner) {
        String name = "bowline-" + setup.id().replaceAll("[^\\w.-]", "_") + "-" + NAMES.incrementAndGet();
        return new LocalMachine(
                setup, spawner.spawn(MachineActor.create(setup), name, Setup.MACHINE_PROPS), ownsSystem);
    }

    @Override
    public String id() {
        return recipe.id();
    }

    @Override
    public ActorSystem<?> system() {
        return system;
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public Path dataDirectory() {
        return recipe.dataDirectory().orElse(Path.of(settings.config().getString("data-directory")));
    }

    Executor blocking() {
        return blocking;
    }

    @Override
    public Optional<DataSource> dataSource() {
        return recipe.dataSource();
    }

    Drafts drafts() {
        return drafts;
    }

    BlobWaits blobWaits() {
        return blobWaits;
    }

    @Override
    public AlarmClock clock() {
        return clock;
    }

    @Override
    public Tracing tracing() {
        return recipe.tracing();
    }

    @Override
    public RandomGenerator random() {
        return recipe.random();
    }

    @Override
    public Admission admission() {
        return admission;
    }

    @Override
    public Strategies strategies() {
        return recipe.strategies();
    }

    @Override
    public Optional<Programme> programme() {
        return recipe.programme();
    }
}
