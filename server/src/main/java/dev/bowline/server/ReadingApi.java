package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.gpu.Box;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Npy;
import dev.bowline.gpu.io.Pictures;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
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
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** The endpoints that read a machine's log and blobs. */
final class ReadingApi {
    private static final int EXPLAINS_MAX = 16;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final Duration HEARTBEAT = Duration.ofSeconds(15);
    private static final ByteString COMMENT = ByteString.fromString(":\n\n");
    private static final ContentType JSONL = ContentTypes.parse("application/x-ndjson");

    private final ServedMachines machines;
    private final int streamsMax;
    private final AtomicInteger streams = new AtomicInteger();
    private final Semaphore explains = new Semaphore(EXPLAINS_MAX);

    ReadingApi(ServedMachines machines, int streamsMax) {
        this.machines = machines;
        this.streamsMax = streamsMax;
    }

    List<Endpoint> endpoints() {
        return List.of(
                Endpoint.plain(
                        "GET",
                        "/api/machines",
                        call -> Responses.json(JsonArray.copyOf(
                                machines.all().stream().map(ServedMachine::toJson).toList()))),
                Endpoint.plain("GET", "/api/machines/{id}/tuples", this::tuples),
                Endpoint.json("GET", "/api/machines/{id}/explain", this::explain),
                Endpoint.plain("GET", "/api/machines/{id}/blobs/{digest}", this::blob));
    }

    private HttpResponse tuples(ApiRequest call) {
        boolean events = call.header("Accept").orElse("").contains("text/event-stream");
        long from = call.header("Last-Event-ID")
                .map(last -> ApiRequest.count("Last-Event-ID", last) + 1)
                .orElseGet(() -> call.count("from", 0));
        Optional<String> key = call.query("key");
        Optional<String> type = call.query("type");
        // Offsets count within a partition, so only a plain reading from the start can cover several.
        Machine log = events || from > 0 || key.isPresent() ? machines.log(call) : machines.named(call);
        Source<ByteString, NotUsed> lines = (events ? log.tuples(from) : log.history(from))
                .filter(tuple -> key.isEmpty() || key.get().equals(tuple.key()))
                .filter(tuple -> type.isEmpty()
                        || tuple.isFact(type.get())
                        || tuple.kind().wireName().equals(type.get()))
                .take(call.count("limit", Long.MAX_VALUE))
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

    private CompletionStage<JsonObject> explain(ApiRequest call) {
        Optional<String> key = call.query("key");
        Machine log = machines.named(call);
        if (!explains.tryAcquire()) {
            throw new HttpError(429, EXPLAINS_MAX + " readings of a whole log are in progress");
        }
        return CompletableFuture.completedStage(log)
                .thenCompose(machine -> key.isPresent() ? machine.explain(key.get()) : machine.explain())
                .whenComplete((reading, failure) -> explains.release())
                .thenApply(Reading::toJson);
    }

    /** The blob as it is stored; or with {@code draw}, an array as a picture. */
    private HttpResponse blob(ApiRequest call) {
        String digest = call.segment("digest");
        if (!digest.matches("[0-9a-f]{64}")) {
            throw new HttpError(400, "a blob is named by its SHA-256, in lower-case hex");
        }
        byte[] content;
        try {
            content = machines.named(call).blobs().get(digest);
        } catch (UncheckedIOException e) {
            throw new HttpError(404, e.getMessage());
        }
        String draw = call.query("draw").orElse(null);
        if (draw == null) {
            return Responses.bytes(ContentTypes.APPLICATION_OCTET_STREAM, content);
        } else if (!draw.equals("png")) {
            Value value = Npy.read(content, ComposerApi.inputKind(draw));
            Optional<Box> box = call.query("bbox").map(ReadingApi::box);
            content = Pictures.png(value instanceof Grid grid && box.isPresent() ? grid.in(box.get()) : value, "");
        }
        return Responses.bytes(MediaTypes.IMAGE_PNG.toContentType(), content);
    }

    private static Box box(String text) {
        try {
            double[] sides = Json.parse("[" + text + "]").asArray().stream()
                    .mapToDouble(Json::asDouble)
                    .toArray();
            if (sides.length == 4) {
                return new Box(sides[0], sides[1], sides[2], sides[3]);
            }
        } catch (JsonException e) {
            // Refused below.
        }
        throw new HttpError(400, "bbox must be minX,minY,maxX,maxY");
    }
}
