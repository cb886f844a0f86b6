package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Integrator;
import dev.bowline.core.Strategies;
import dev.bowline.core.Strategy;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.FunctionController;
import dev.bowline.membrane.Tracing;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.SqliteStore;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import javax.sql.DataSource;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Machine}. Not thread-safe. */
public final class MachineBuilder {

    private final String id;
    private final List<Controller> controllers = new ArrayList<>();
    private final List<NamedReader> readers = new ArrayList<>();
    private final Set<String> mayRedefine = new HashSet<>();
    private final Set<String> mayDropStateOf = new HashSet<>();
    private final Set<String> retested = new HashSet<>();
    private Optional<Programme> programme = Optional.empty();
    private Optional<List<Emission>> definitions = Optional.empty();
    private Strategies strategies = Strategies.standard();
    private Config overrides = ConfigFactory.empty();
    private @Nullable Path dataDirectory;
    private @Nullable DataSource dataSource;
    private @Nullable AlarmClock clock;
    private MeterRegistry meters = Metrics.globalRegistry;
    private Tracing tracing = Tracing.OFF;
    private boolean mayDropState;
    private Function<MachineFolder, CommitStore> stores = SqliteStore::forWriting;
    private RandomGenerator random = new SecureRandom();

    MachineBuilder(String id) {
        this.id = id;
    }

    /**
     * The programme to load. On a journal that has one already, only what differs is appended, and what it lacks is
     * removed. Without one, the definitions in force stay.
     */
    public MachineBuilder programme(Programme programme) {
        this.programme = Optional.of(programme);
        return definitions(programme.definitions());
    }

    MachineBuilder definitions(List<Emission> definitions) {
        this.definitions = Optional.of(List.copyOf(definitions));
        return this;
    }

    /** Answers {@code function: name}; see {@link FunctionController#of}. The function may block, or return a stage. */
    public <T> MachineBuilder function(String name, Class<T> scopeType, FunctionController.OfScope<T> function) {
        return controller(FunctionController.of(name, scopeType, function));
    }

    /** As the other {@code function}, for one that also wants the key, the uid or the idempotency key. */
    public <T> MachineBuilder function(String name, Class<T> scopeType, FunctionController.OfRequest<T> function) {
        return controller(FunctionController.of(name, scopeType, function));
    }

    public MachineBuilder controller(Controller controller) {
        controllers.add(controller);
        return this;
    }

    /** Runs the reader wherever one of the machine's logs is written. A name that is taken is an {@link IllegalArgumentException}. */
    public MachineBuilder reader(NamedReader reader) {
        if (readers.stream().anyMatch(other -> other.name().equals(reader.name()))) {
            throw new IllegalArgumentException("the machine " + id + " has two readers named " + reader.name());
        }
        readers.add(reader);
        return this;
    }

    /** Registers a knot strategy of your own. */
    public MachineBuilder strategy(String name, Strategy strategy) {
        strategies = strategies.with(name, strategy);
        return this;
    }

    /** Installs the integrator for semantic knots that integrate locally. */
    public MachineBuilder integrator(Integrator integrator) {
        strategies = strategies.withIntegrator(integrator);
        return this;
    }

    /** In place of the setting {@code bowline.data-directory}. */
    public MachineBuilder dataDirectory(Path directory) {
        this.dataDirectory = directory;
        return this;
    }

    /**
     * Keeps the journal in the application's PostgreSQL, in place of the setting {@code bowline.journal.url}. It needs {@code
     * bowline-postgres}. A running machine holds one connection, and those of one actor system share three more.
     */
    public MachineBuilder dataSource(DataSource connections) {
        this.dataSource = connections;
        return this;
    }

    /** Settings under {@code bowline} for this machine alone. They override the actor system's, and earlier calls. */
    public MachineBuilder settings(Config settings) {
        overrides = settings.withFallback(overrides);
        return this;
    }

    /** In place of Micrometer's global registry. */
    public MachineBuilder metrics(MeterRegistry registry) {
        this.meters = registry;
        return this;
    }

    /** Continues the trace of each call that emits in all that follows from it. The registry needs a tracer's handlers. */
    public MachineBuilder observations(ObservationRegistry registry) {
        this.tracing = new Tracing(registry, id);
        return this;
    }

    /** In place of the wall clock. */
    public MachineBuilder clock(AlarmClock clock) {
        this.clock = clock;
        return this;
    }

    /** Lets a changed programme drop whatever state it cannot keep. Otherwise such a start fails. */
    public MachineBuilder allowDroppingState() {
        mayDropState = true;
        return this;
    }

    /** As {@link #allowDroppingState}, for one knot or bind alone. */
    public MachineBuilder allowDroppingStateOf(String id) {
        mayDropStateOf.add(id);
        return this;
    }

    /** Has this start test the knot's clews and compute their {@code until} again, which a load by itself never does. */
    public MachineBuilder retest(String knotId) {
        retested.add(knotId);
        return this;
    }

    /**
     * What a start would do to the state in the machine's journal. It blocks and changes nothing, and the machine may be running.
     *
     * @throws IllegalArgumentException if there is no programme, or no such journal
     */
    public LoadPlan plan() {
        List<Emission> wanted =
                definitions.orElseThrow(() -> new IllegalArgumentException("there is no programme to load"));
        Preflight.checkRetests(wanted, retested);
        return journals().with(strategies).plan(id, wanted, clock == null ? Instant.now() : clock.now());
    }

    private Journals journals() {
        Config root = Bowline.systemSettings(overrides);
        if (dataSource != null) {
            return Journals.at(root, dataSource);
        }
        return root.getString("bowline.journal.url").isEmpty()
                ? Journals.in(requireNonNullElse(dataDirectory, Path.of(root.getString("bowline.data-directory"))))
                : Journals.at(root);
    }

    /** If this knot or bind no longer gives what the log holds, defines it afresh instead of failing. A knot drops its clews. */
    public MachineBuilder redefine(String id) {
        mayRedefine.add(id);
        return this;
    }

    /** For a simulation, whose epochs and backoffs follow from its seed. */
    MachineBuilder random(RandomGenerator seeded) {
        this.random = seeded;
        return this;
    }

    /** For tests that put faults between a machine and its disk. */
    MachineBuilder stores(Function<MachineFolder, CommitStore> opener) {
        this.stores = opener;
        return this;
    }

    /**
     * Starts the machine in your actor system, and stops it in that system's coordinated shutdown. It returns once the
     * journal is open; recovery goes on behind {@link Machine#started}. So does the wait for a database that cannot be reached,
     * and a standby's wait for the lock.
     *
     * @throws IllegalArgumentException if the programme needs a function or strategy that is missing, or two
     *     controllers claim the same requests
     * @throws dev.bowline.core.JournalInUseException if something else is writing the journal, and this is no standby
     * @throws dev.bowline.core.DamagedJournalException if the journal cannot be opened for damage, or is from a newer release
     */
    public Machine start(ActorSystem<?> system) {
        return new Launcher(recipe(), system).start(false, system::systemActorOf);
    }

    /** As {@link #start(ActorSystem)}, as a child of your actor. */
    public Machine start(ActorContext<?> parent) {
        return new Launcher(recipe(), parent.getSystem()).start(false, parent::spawn);
    }

    /** As {@link #start(ActorSystem)}, in an actor system of its own that ends with {@link Machine#stop}. */
    public Machine start() {
        ActorSystem<Void> system = ActorSystem.create(Behaviors.empty(), "bowline", Bowline.systemSettings(overrides));
        try {
            return new Launcher(recipe(), system).start(true, system::systemActorOf);
        } catch (RuntimeException e) {
            system.terminate();
            throw e;
        }
    }

    private Launcher.Recipe recipe() {
        return new Launcher.Recipe(
                id,
                programme,
                definitions,
                strategies,
                List.copyOf(controllers),
                List.copyOf(readers),
                overrides,
                Optional.ofNullable(dataDirectory),
                Optional.ofNullable(dataSource),
                Optional.ofNullable(clock),
                meters,
                tracing,
                new LoadOptions(mayDropState, Set.copyOf(mayDropStateOf), Set.copyOf(retested)),
                Set.copyOf(mayRedefine),
                random,
                stores);
    }
}
