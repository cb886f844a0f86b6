package dev.bowline.server;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.membrane.Stages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP API and the studio, on machines that are running: {@code Server.of(orders).port(8080).start()}. It has an actor
 * system of its own. Closing it leaves the machines running.
 */
public final class Server implements AutoCloseable {
    private final ActorSystem<Void> system;
    private final @Nullable ComposerApi composer;
    private final Listener listener;

    /** Begins a server for these machines, on port 8080 of 127.0.0.1. */
    public static Builder of(Machine... machines) {
        Builder builder = new Builder();
        Stream.of(machines).forEach(machine -> builder.machine(machine, List.of()));
        return builder;
    }

    /** The options of a server. Each refuses a bad value at once, with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private final List<ServedMachine> machines = new ArrayList<>();
        private int port = 8080;
        private Access access = new Access("127.0.0.1", null, List.of());
        private ServeSettings settings = ServeSettings.of(ConfigFactory.load());
        private Supplier<String> metrics = () -> {
            throw new HttpError(404, "this server was started without metrics");
        };
        private Supplier<Health> inputs = () -> new Health(List.of());
        private @Nullable Path savedGraphs;
        private List<ExampleGraph> examples = List.of();

        private Builder() {}

        /** Adds a machine, with facts that the studio offers to feed it. */
        public Builder machine(Machine machine, List<Emission> sample) {
            if (machines.stream().anyMatch(other -> other.id().equals(machine.id()))) {
                throw new IllegalArgumentException("two machines have the id " + machine.id());
            }
            machines.add(new ServedMachine(machine, List.copyOf(sample)));
            return this;
        }

        /** 0 takes a free one, which {@link Server#uri} then gives. */
        public Builder port(int port) {
            if (port < 0 || port > 65_535) {
                throw new IllegalArgumentException("port must be from 0 to 65535, but is " + port);
            }
            this.port = port;
            return this;
        }

        /** The address to bind, the bearer token, and other names that clients call it by. Beyond loopback it needs a token. */
        public Builder access(String host, @Nullable String token, String... otherNames) {
            access = new Access(host, token, List.of(otherNames));
            return this;
        }

        /** Settings over those of {@code ConfigFactory.load()} and earlier calls. Bad ones are a {@code ConfigException}. */
        public Builder settings(Config overrides) {
            settings = ServeSettings.of(overrides.withFallback(settings.root()).resolve());
            return this;
        }

        /** Serves this text, in Prometheus's format, at {@code /metrics}: for Micrometer, {@code registry::scrape}. */
        public Builder metrics(Supplier<String> scrape) {
            metrics = scrape;
            return this;
        }

        /** Adds what feeds the machines to {@code /health}: for Kafka, {@code bridge::health}. It must be quick. */
        public Builder inputs(Supplier<Health> health) {
            inputs = health;
            return this;
        }

        /** Adds the composer, which saves graphs in this folder. It needs {@code bowline-gpu} on the class path. */
        public Builder composer(Path savedGraphs, ExampleGraph... examples) {
            this.savedGraphs = savedGraphs;
            this.examples = List.of(examples);
            return this;
        }

        /** Returns once it listens. If it cannot, it throws {@link UncheckedIOException}. */
        public Server start() {
            return new Server(this);
        }
    }

    private Server(Builder options) {
        ServeSettings settings = options.settings;
        system = ActorSystem.create(Behaviors.empty(), "bowline-http", settings.pekko());
        ServedMachines machines = new ServedMachines(List.copyOf(options.machines));
        Room bodies = settings.bodies();
        Handlers on = new Handlers(settings, system, bodies);
        String host = options.access.address().getHostAddress();
        try {
            Path folder = options.savedGraphs;
            composer = folder == null ? null : new ComposerApi(settings, folder, options.examples, on, system);
            Route routes = new Routes(options.access, on, settings)
                    .of(
                            machines,
                            gates(machines, settings),
                            new StudioApi(machines, system),
                            composer,
                            options.metrics,
                            options.inputs);
            InetSocketAddress address = new InetSocketAddress(options.access.address(), options.port);
            listener = new Listener(system, address, bodies, settings.connections(), routes.handler(system));
        } catch (CompletionException e) {
            system.terminate();
            Throwable cause = Stages.causeOf(e);
            String reason = requireNonNullElse(cause.getCause(), cause).getMessage();
            throw new UncheckedIOException(
                    "cannot listen on " + host + ":" + options.port + ": " + reason, new IOException(cause));
        } catch (RuntimeException | LinkageError e) {
            system.terminate();
            throw e;
        }
    }

    /** Half the connections stay free of requests that wait for a partition. */
    private Map<String, Gate> gates(ServedMachines machines, ServeSettings settings) {
        String setting = "bowline.clustered";
        int heldMax = settings.connections() / 2 / Math.max(1, machines.all().size());
        return machines.all().stream().map(ServedMachine::machine).collect(Collectors.toMap(Machine::id, machine -> {
            boolean isClustered = machine.partitions().size() > 1
                    || settings.root().getBoolean(setting)
                    || machine.system().settings().config().getBoolean(setting);
            return isClustered ? new NodeGate(machine, heldMax, system) : new OutageGate(machine, system);
        }));
    }

    /** Where a browser on this computer finds it. */
    public URI uri() {
        InetAddress bound = listener.address().getAddress();
        String host =
                bound.isAnyLocalAddress() ? "localhost" : bound.getHostAddress().replace("0:0:0:0:0:0:0:1", "::1");
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + listener.address().getPort() + "/");
    }

    /** Ends the requests in progress, and blocks until the port is free. */
    @Override
    public void close() {
        if (!system.getWhenTerminated().toCompletableFuture().isDone()) {
            listener.close();
            if (composer != null) {
                composer.close();
            }
            system.terminate();
            system.getWhenTerminated().toCompletableFuture().join();
        }
    }
}
