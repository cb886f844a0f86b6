package dev.bowline.server;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.apache.pekko.http.javadsl.model.AttributeKey;
import org.apache.pekko.http.javadsl.model.HttpEntities;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.MediaTypes;
import org.apache.pekko.http.javadsl.model.RequestEntity;
import org.apache.pekko.japi.function.Function;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.SharedKillSwitch;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Watches one client's connection. Pekko HTTP gathers a request's headers, and each chunk of its body, before it shows any of
 * them; so those bytes are counted here, as they arrive. Thread-safe.
 */
final class Connection {
    /** The longest pause within a request. */
    static final Duration PAUSE_MAX = Duration.ofSeconds(10);

    /** How long a client that is refused may go on sending. Many read no answer until they have sent their whole body. */
    static final Duration DRAIN = Duration.ofSeconds(2);

    static final AttributeKey<Connection> OF_REQUEST = AttributeKey.create("connection", Connection.class);

    /** What each piece costs to keep, besides its bytes. */
    private static final int PIECE_BYTES = 64;

    private enum Phase {
        IDLE,
        RECEIVING,
        /** A handler has the whole request, or is sending events. */
        SERVING
    }

    /** Ends the connection. */
    final SharedKillSwitch socket = KillSwitches.shared("socket");

    /** Completes once the client has closed its side, or the connection has broken. */
    final CompletableFuture<Void> clientGone = new CompletableFuture<>();

    private final SharedKillSwitch body = KillSwitches.shared("body");
    private final Room.Claim claim;
    private final LongSupplier nanos;
    private final AtomicLong claimed = new AtomicLong();
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.IDLE);
    /** The cost of the last piece. It is claimed only if the parser asks for another, and so has kept it. */
    private volatile long lastPiece;

    private volatile long activeAt;
    private volatile @Nullable HttpError refusal;

    Connection(Room bodies, LongSupplier nanos) {
        this.claim = bodies.claim();
        this.nanos = nanos;
        this.activeAt = nanos.getAsLong();
        claim.awaitClient(this::abort);
    }

    /** Whether the parser is to have these bytes. After a refusal they are dropped. */
    boolean admits(ByteString piece) {
        if (refusal == null) {
            noteActivity();
            try {
                claim.add(lastPiece);
                claimed.addAndGet(lastPiece);
                // A chunk is copied once it is whole.
                lastPiece = 2L * piece.size() + PIECE_BYTES;
            } catch (HttpError noRoom) {
                refusal = noRoom;
            }
        }
        return refusal == null;
    }

    void noteActivity() {
        activeAt = nanos.getAsLong();
    }

    /** The parser has passed on all that it had gathered. */
    private void parsed() {
        lastPiece = 0;
        claim.add(-claimed.getAndSet(0));
    }

    CompletionStage<HttpResponse> serve(
            HttpRequest request, Function<HttpRequest, CompletionStage<HttpResponse>> handler) throws Exception {
        parsed();
        boolean whole = request.entity().isStrict();
        phase.set(whole ? Phase.SERVING : Phase.RECEIVING);
        HttpRequest watched = whole ? request : request.withEntity(watched(request.entity()));
        return handler.apply(watched.addAttribute(OF_REQUEST, this)).thenApply(response -> {
            noteActivity();
            boolean events = response.entity().getContentType().mediaType().equals(MediaTypes.TEXT_EVENT_STREAM);
            phase.set(events ? Phase.SERVING : Phase.IDLE);
            return response;
        });
    }

    private RequestEntity watched(RequestEntity entity) {
        Source<ByteString, ?> data = entity.getDataBytes()
                .map(piece -> {
                    parsed();
                    return piece;
                })
                .concatLazy(Source.lazySource(() -> {
                    parsed();
                    phase.compareAndSet(Phase.RECEIVING, Phase.SERVING);
                    return Source.<ByteString>empty();
                }))
                .via(body.flow());
        OptionalLong length = entity.getContentLengthOption();
        return length.isPresent()
                ? HttpEntities.create(entity.getContentType(), length.getAsLong(), data)
                : HttpEntities.createChunked(entity.getContentType(), data);
    }

    /** For how long it has waited for its client; zero while the server is at work on it. */
    Duration quiet() {
        return phase.get() == Phase.SERVING ? Duration.ZERO : Duration.ofNanos(nanos.getAsLong() - activeAt);
    }

    /** Ends a request that has stalled or was refused: with an answer if a handler has it, and otherwise without. */
    void sweep() {
        HttpError refused = refusal;
        boolean receiving = phase.get() == Phase.RECEIVING;
        if (refused == null && (receiving || lastPiece > 0) && quiet().compareTo(PAUSE_MAX) >= 0) {
            refusal = new HttpError(408, "nothing of the request arrived for " + PAUSE_MAX.toSeconds() + " s");
        } else if (refused != null && quiet().compareTo(DRAIN) >= 0) {
            if (receiving) {
                body.abort(refused);
            } else {
                abort();
            }
        }
    }

    void abort() {
        socket.abort(new HttpError(408, "the connection was closed for lack of progress"));
    }

    void ended() {
        claim.close();
    }
}
