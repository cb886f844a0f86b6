package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.NotUsed;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpEntities;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.MediaTypes;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** The endpoints that read the machines' health, state, logs and blobs. */
final class ReadingApi extends AllDirectives {
    private static final int EXPLAINS_MAX = 16;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final Duration HEARTBEAT = Duration.ofSeconds(15);
    private static final ByteString COMMENT = ByteString.fromString(":\n\n");
    private static final ContentType JSONL = ContentTypes.parse("application/x-ndjson");

    private final ServedMachines machines;
    private final CompletableFuture<Object> firstEnd;
    private final int streamsMax;
    private final AtomicInteger streams = new AtomicInteger();
    private final Semaphore explains = new Semaphore(EXPLAINS_MAX);

    ReadingApi(ServedMachines machines, int streamsMax) {
        this.machines = machines;
        this.streamsMax = streamsMax;
        this.firstEnd = CompletableFuture.anyOf(machines.all().stream()
                .map(served -> served.machine().termination().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Under {@code /api/machines/ID}. */
    Route routes(String id, Handlers on) {
        return concat(
                path("tuples", () -> on.onGet(request -> tuples(id, request))),
                path("state", () -> get(() -> on.json(request -> state(id, request)))),
                path("waiting", () -> get(() -> on.json(request -> waiting(id, request)))),
                path("explain", () -> get(() -> on.json(request -> explain(id, request)))),
                pathPrefix("blobs", () -> path(digest -> on.onGet(request -> blob(id, digest, request)))));
    }

    HttpResponse machines() {
        return Responses.json(
                Json.of(machines.all().stream().map(ServedMachine::toJson).toList()));
    }

    HttpResponse health() {
        if (firstEnd.isDone()) {
            throw new HttpError(503, "a machine has stopped");
        }
        return Responses.json(JsonObject.of("status", "ok"));
    }

    private HttpResponse tuples(String id, ApiRequest request) {
        boolean events = request.header("Accept").orElse("").contains("text/event-stream");
        long from = request.header("Last-Event-ID")
                .map(last -> ApiRequest.count("Last-Event-ID", last) + 1)
                .orElseGet(() -> request.count("from", 0));
        Optional<String> key = request.query("key");
        Optional<String> type = request.query("type");
        // Offsets count within a partition, so only a plain reading from the start can cover several.
        Machine log = events || from > 0 || key.isPresent() ? machines.log(id, request) : machines.named(id);
        Source<Tuple, NotUsed> tuples = key.map(one -> events ? log.tuples(from, one) : log.history(from, one))
                .orElseGet(() -> events ? log.tuples(from) : log.history(from));
        Source<ByteString, NotUsed> lines = tuples.filter(tuple -> type.isEmpty()
                        || tuple.isFact(type.get())
                        || tuple.kind().wireName().equals(type.get()))
                .take(request.count("limit", Long.MAX_VALUE))
                .map(tuple -> ByteString.fromString(
                        events ? "id: " + tuple.offset() + "\ndata: " + tuple + "\n\n" : tuple + "\n"))
                .batchWeighted(CHUNK_BYTES, line -> (long) line.size(), line -> line, ByteString::concat);
        if (streams.get() >= streamsMax) {
            throw new HttpError(429, streamsMax + " streams of tuples are open (bowline.serve.streams)");
        }
        // Counted only once it runs, since the answer to a client that has gone never does.
        Source<ByteString, ?> counted = (events
                        ? Source.single(COMMENT).concat(lines).keepAlive(HEARTBEAT, () -> COMMENT)
                        : lines)
                .watchTermination((unused, ended) -> {
                    streams.incrementAndGet();
                    return ended.whenComplete((done, failure) -> streams.decrementAndGet());
                });
        return HttpResponse.create()
                .withEntity(HttpEntities.createChunked(
                        events ? MediaTypes.TEXT_EVENT_STREAM.toContentType() : JSONL, counted));
    }

    private CompletionStage<JsonObject> state(String id, ApiRequest request) {
        String key = request.only("key").get("key");
        if (key == null) {
            throw new HttpError(400, "key is missing");
        }
        return machines.whole(id).machine().state(key).thenApply(KeyState::toJson);
    }

    /** Only the machine can tell that a cursor is none of its own. */
    private CompletionStage<JsonObject> waiting(String id, ApiRequest request) {
        return HttpError.onBadArgument(400, machines.named(id).waiting(WaitingQuery.of(request)))
                .thenApply(Waiting::toJson);
    }

    /** Without a key the answer holds all that waits, so only a few are made at once. */
    private CompletionStage<JsonObject> explain(String id, ApiRequest request) {
        Machine log = machines.named(id);
        return request.query("key")
                .map(log::explain)
                .orElseGet(() -> Handlers.limited(
                        explains, EXPLAINS_MAX + " explanations of a whole machine are in progress", log::explain))
                .thenApply(Reading::toJson);
    }

    /** The blob as it is stored; or with {@code draw}, an array as a picture. */
    private HttpResponse blob(String id, String digest, ApiRequest request) {
        if (!digest.matches("[0-9a-f]{64}")) {
            throw new HttpError(400, "a blob is named by its SHA-256, in lower-case hex");
        }
        byte[] content;
        try {
            content = machines.named(id).blobs().get(digest);
        } catch (UncheckedIOException e) {
            throw new HttpError(404, e.getMessage());
        }
        String draw = request.query("draw").orElse(null);
        if (draw == null) {
            return Responses.bytes(ContentTypes.APPLICATION_OCTET_STREAM, content);
        } else if (!draw.equals("png")) {
            try {
                content = Previews.png(content, draw, request.query("bbox"));
            } catch (NoClassDefFoundError e) {
                throw new HttpError(404, "this server lacks bowline-gpu, which draws arrays");
            }
        }
        return Responses.bytes(MediaTypes.IMAGE_PNG.toContentType(), content);
    }
}
