package dev.bowline.server;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.http.javadsl.Http;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.settings.ServerSettings;
import org.apache.pekko.japi.function.Function;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.SharedKillSwitch;
import org.apache.pekko.stream.TLSProtocol.SessionBytes;
import org.apache.pekko.stream.TLSProtocol.SslTlsInbound;
import org.apache.pekko.stream.TLSProtocol.SslTlsOutbound;
import org.apache.pekko.stream.javadsl.BidiFlow;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.javadsl.TLSPlacebo;
import org.apache.pekko.stream.javadsl.Tcp;
import org.apache.pekko.util.ByteString;

/**
 * Accepts connections, and puts a {@link Connection} between each socket and Pekko HTTP. When it has as many as it may, the one
 * that has been quiet for longest makes way for the next.
 */
final class Listener {
    private static final Duration SWEEP = Duration.ofMillis(500);
    private static final Duration QUIET_MIN = Duration.ofSeconds(1);
    private static final Duration PLACE_RETRY = Duration.ofMillis(20);
    private static final Duration GRACE = Duration.ofMillis(500);

    private final ActorSystem<?> system;
    private final Room bodies;
    private final int connectionsMax;
    private final Function<HttpRequest, CompletionStage<HttpResponse>> handler;
    private final BidiFlow<HttpResponse, ByteString, ByteString, HttpRequest, NotUsed> http;
    private final SharedKillSwitch requests = KillSwitches.shared("requests");
    /** Each with its end. */
    private final Map<Connection, CompletableFuture<?>> open = new ConcurrentHashMap<>();

    private final Tcp.ServerBinding binding;

    /** Returns once it listens, or throws a {@link CompletionException}. */
    Listener(
            ActorSystem<?> system,
            InetSocketAddress address,
            Room bodies,
            int connectionsMax,
            Function<HttpRequest, CompletionStage<HttpResponse>> handler) {
        ServerSettings settings = ServerSettings.create(system.classicSystem());
        // It only narrows a type, which Java needs.
        BidiFlow<SslTlsOutbound, SslTlsOutbound, SessionBytes, SslTlsInbound, NotUsed> inbound =
                BidiFlow.fromFunctions(bytes -> bytes, bytes -> bytes);
        this.system = system;
        this.bodies = bodies;
        this.connectionsMax = connectionsMax;
        this.handler = handler;
        this.http = Http.get(system).serverLayer(settings).atop(inbound).atop(TLSPlacebo.getInstance());
        this.binding = Tcp.get(system)
                .bind(
                        address.getAddress().getHostAddress(),
                        address.getPort(),
                        settings.getBacklog(),
                        settings.getSocketOptions(),
                        false,
                        Optional.of(settings.getTimeouts().idleTimeout())
                                .filter(idle -> idle.isFinite())
                                .map(idle -> Duration.ofNanos(idle.toNanos())))
                .mapAsync(1, this::accept)
                .to(Sink.ignore())
                .run(system)
                .toCompletableFuture()
                .join();
        system.scheduler()
                .scheduleWithFixedDelay(
                        SWEEP, SWEEP, () -> open.keySet().forEach(Connection::sweep), system.executionContext());
    }

    InetSocketAddress address() {
        return binding.localAddress();
    }

    /** It tries until there is room. Chaining a stage for each try would overflow the stack after a long wait. */
    private CompletionStage<Tcp.IncomingConnection> accept(Tcp.IncomingConnection incoming) {
        return tryToAccept(incoming)
                ? CompletableFuture.completedStage(incoming)
                : Source.tick(PLACE_RETRY, PLACE_RETRY, incoming)
                        .filter(this::tryToAccept)
                        .runWith(Sink.head(), system);
    }

    private boolean tryToAccept(Tcp.IncomingConnection incoming) {
        if (open.size() >= connectionsMax) {
            Optional<Connection> quietest = open.keySet().stream()
                    .max(Comparator.comparing(Connection::quiet))
                    .filter(connection -> connection.quiet().compareTo(QUIET_MIN) >= 0);
            if (quietest.isEmpty()) {
                return false;
            }
            quietest.get().abort();
            open.remove(quietest.get());
        }
        Connection connection = new Connection(bodies, System::nanoTime);
        CompletableFuture<Done> end =
                incoming.handleWith(exchange(connection), system).toCompletableFuture();
        open.put(connection, end);
        CompletionStage<Done> unused = end.whenComplete((done, failure) -> {
            open.remove(connection);
            connection.ended();
        });
        return true;
    }

    /** From the bytes that a client sends to those that it is sent, and their end. */
    private Flow<ByteString, ByteString, CompletionStage<Done>> exchange(Connection connection) {
        Flow<HttpRequest, HttpResponse, NotUsed> answers = Flow.<HttpRequest>create()
                .via(requests.flow())
                .mapAsync(1, request -> connection.serve(request, handler));
        return Flow.<ByteString>create()
                .via(connection.socket.flow())
                .watchTermination(
                        (unused, input) -> input.whenComplete((done, failure) -> connection.clientGone.complete(null)))
                .filter(connection::admits)
                .via(answers.join(http))
                .map(bytes -> {
                    connection.noteActivity();
                    return bytes;
                })
                .via(connection.socket.flow())
                .watchTermination(Keep.right());
    }

    /** Frees the port, and gives the requests in progress a moment to end. */
    void close() {
        CompletionStage<?> unbound = binding.unbind();
        requests.shutdown();
        CompletableFuture.allOf(Stream.concat(Stream.of(unbound.toCompletableFuture()), open.values().stream())
                        .toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> null)
                .join();
    }
}
