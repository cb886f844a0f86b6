package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigFactory;
import dev.bowline.files.BadInput;
import dev.bowline.server.internal.index.LiveIndex;
import dev.bowline.server.internal.index.LogIndex;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.JsonObject;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.http.javadsl.Http;
import org.apache.pekko.http.javadsl.ServerBinding;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;

/** The running server. Closing it leaves its machines running. */
public final class Studio implements AutoCloseable {
    /**
     * What a server offers.
     *
     * @param savedGraphs the folder in which the composer saves
     */
    public record Offer(
            List<ServedMachine> machines,
            Strategies strategies,
            List<ExampleGraph> exampleGraphs,
            Path savedGraphs,
            PrometheusMeterRegistry meters) {}

    private static final Duration GRACE = Duration.ofMillis(500);

    private final ActorSystem<Void> system;
    private final IndexApi indexes;
    private final ComposerApi composer;
    private final List<Endpoint> endpoints;
    private final ServerBinding binding;

    /** It has an actor system of its own, which stays local whatever the machines' settings make of theirs. */
    public Studio(Offer offer, Access access, ServeSettings settings) {
        system = ActorSystem.create(
                Behaviors.empty(),
                "bowline-http",
                settings.http().atPath("pekko.http.server").withFallback(ConfigFactory.defaultReference()));
        ServedMachines machines = new ServedMachines(offer.machines());
        indexes = new IndexApi(
                machines, log -> new LiveIndex(log, new LogIndex(offer.strategies(), settings.indexTuples()), system));
        composer = new ComposerApi(settings, new SavedGraphs(offer.savedGraphs()), offer.exampleGraphs(), system);
        endpoints = Stream.of(
                        new SubmissionApi(machines, settings.limits()).endpoints(),
                        new ReadingApi(machines, settings.streams()).endpoints(),
                        indexes.endpoints(),
                        composer.endpoints(),
                        operations(offer),
                        Page.endpoints())
                .flatMap(List::stream)
                .toList();
        InetSocketAddress address = access.address();
        try {
            binding = Http.get(system)
                    .newServerAt(address.getAddress().getHostAddress(), address.getPort())
                    .bind(new Dispatcher(endpoints, access, settings, system)::handle)
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            composer.close();
            system.terminate();
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new BadInput("cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                    + cause.getMessage() + ". Choose another with --port.");
        }
    }

    private static List<Endpoint> operations(Offer offer) {
        List<CompletableFuture<Done>> endings = offer.machines().stream()
                .map(served -> served.machine().termination().toCompletableFuture())
                .toList();
        ContentType prometheus = ContentTypes.parse("text/plain; version=0.0.4; charset=UTF-8");
        return List.of(
                Endpoint.plain("GET", "/health", call -> {
                    if (endings.stream().anyMatch(CompletableFuture::isDone)) {
                        throw new HttpError(503, "a machine has stopped");
                    }
                    return Responses.json(JsonObject.of("status", "ok"));
                }),
                Endpoint.plain(
                        "GET",
                        "/metrics",
                        call -> Responses.bytes(
                                prometheus, offer.meters().scrape().getBytes(UTF_8))));
    }

    /** Where a browser on this computer finds it. */
    public URI uri() {
        InetAddress bound = binding.localAddress().getAddress();
        String host =
                bound.isAnyLocalAddress() ? "localhost" : bound.getHostAddress().replace("0:0:0:0:0:0:0:1", "::1");
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + binding.localAddress().getPort() + "/");
    }

    List<Endpoint> endpoints() {
        return endpoints;
    }

    @Override
    public void close() {
        if (!system.getWhenTerminated().toCompletableFuture().isDone()) {
            indexes.close();
            binding.terminate(GRACE)
                    .toCompletableFuture()
                    .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                    .exceptionally(failure -> null)
                    .join();
            composer.close();
            system.terminate();
            system.getWhenTerminated().toCompletableFuture().join();
        }
    }
}
