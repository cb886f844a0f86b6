package dev.bowline.server;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.files.ValueFiles;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.Field;
import dev.bowline.gpu.Graph;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.GraphExecutor;
import dev.bowline.gpu.Job;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Result;
import dev.bowline.gpu.State;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Pictures;
import dev.bowline.gpu.op.Registry;
import dev.bowline.persistence.internal.FileBlobStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.MediaTypes;
import org.jspecify.annotations.Nullable;

/** The endpoints behind the composer. Uploads and results are kept in memory, and only saved graphs on disk. */
final class ComposerApi implements AutoCloseable {
    static final String UPLOADS = "/api/composer/uploads";

    private static final int STEPS_MAX = 10_000;
    private static final int DOWNLOAD_NUMBERS_MAX = 4096 * 4096;

    private record Run(Value value, String title, @Nullable State state) {}

    private record Order(
            Json graph,
            String field,
            Map<String, String> inputs,
            @Nullable String from,
            long steps) {}

    private final GraphExecutor executor;
    private final ServeSettings settings;
    private final SavedGraphs saved;
    private final List<ExampleGraph> examples;
    private final Shelf<Value> uploads;
    private final Shelf<Run> runs;
    private final Timings timings = new Timings();
    private final Executor blocking;

    ComposerApi(ServeSettings settings, SavedGraphs saved, List<ExampleGraph> examples, ActorSystem<?> system) {
        this.executor = GraphExecutor.start(system, settings.graph().withCacheBytes(settings.composerBytes()));
        this.settings = settings;
        this.saved = saved;
        this.examples = examples;
        this.uploads = new Shelf<>(settings.composerBytes(), "upload");
        this.runs = new Shelf<>(settings.composerBytes(), "run");
        this.blocking = system.dispatchers().lookup(DispatcherSelector.blocking());
    }

    List<Endpoint> endpoints() {
        return List.of(
                Endpoint.plain("GET", "/api/composer", call -> Responses.json(catalogue())),
                Endpoint.plain(
                        "POST", "/api/composer/checks", call -> Responses.json(new PartialGraph(call.json()).toJson())),
                Endpoint.plain(
                        "POST",
                        UPLOADS,
                        call -> Responses.json(upload(
                                call.query("name").orElse("upload.csv"),
                                call.body().toArray(),
                                inputKind(call.query("kind").orElse("points"))))),
                Endpoint.json("POST", "/api/composer/runs", this::run),
                Endpoint.plain("GET", "/api/composer/runs/{run}/{format}", this::download),
                Endpoint.plain("GET", "/api/composer/examples/{name}", this::example),
                Endpoint.plain(
                        "GET", "/api/composer/graphs/{name}", call -> Responses.json(saved.read(call.segment("name")))),
                Endpoint.plain("PUT", "/api/composer/graphs/{name}", this::save));
    }

    static Kind inputKind(String name) {
        return Stream.of(Kind.POINTS, Kind.GRID, Kind.MATRIX)
                .filter(kind -> kind.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new HttpError(400, "the kind must be points, grid or matrix, but is " + name));
    }

    private JsonObject catalogue() {
        return JsonObject.builder()
                .put(
                        "ops",
                        JsonArray.copyOf(Registry.standard().ops().stream()
                                .map(ComposerJson::op)
                                .toList()))
                .put("examples", examples.stream().map(ExampleGraph::name).toList())
                .put("saved", saved.names())
                .build();
    }

    private JsonObject upload(String name, byte[] content, Kind kind) {
        Value value = ValueFiles.read(name, content, kind);
        String id = kind + "-" + HexFormat.of().formatHex(FileBlobStore.sha256().digest(content));
        return ComposerJson.shape(value.shape()).with("name", name).with("upload", uploads.put(id, value, bytes(value)));
    }

    private CompletionStage<JsonObject> run(ApiRequest call) {
        Order order = call.fields(List.of("graph", "field", "inputs", "from", "steps"), ComposerApi::order);
        PartialGraph partial = new PartialGraph(order.graph());
        Field field = partial.field(order.field());
        Job job = job(field, order);
        CompletableFuture<Result> result = executor.submit(job);
        return result.orTimeout(settings.runTimeout().toMillis(), TimeUnit.MILLISECONDS)
                .handleAsync(
                        (done, failure) -> {
                            if (failure instanceof TimeoutException) {
                                throw new HttpError(
                                        422,
                                        "the run was cancelled after "
                                                + settings.runTimeout().toSeconds()
                                                + " s (bowline.serve.run-timeout); use bowline graph run for long ones");
                            }
                            return describe(field, result.join(), job.hasState())
                                    .with("timings", timings.after(done.report(), partial.work(order.inputs())));
                        },
                        blocking);
    }

    private static Order order(Fields fields) {
        Map<String, String> inputs = new HashMap<>();
        requireNonNullElse(fields.optional("inputs", Json::asObject), JsonObject.EMPTY)
                .forEach((node, upload) -> inputs.put(node, upload.asString()));
        long steps = requireNonNullElse(fields.optional("steps", Json::asLong), 1L);
        if (steps < 1 || steps > STEPS_MAX) {
            throw new IllegalArgumentException("steps must be from 1 to " + STEPS_MAX);
        }
        return new Order(
                fields.child("graph").object(), fields.text("field"), inputs, fields.textOrNull("from"), steps);
    }

    private Job job(Field field, Order order) {
        Job job = Job.of(field);
        if (job.hasState()) {
            State before = order.from() == null ? null : runs.get(order.from()).state();
            job = job.from(before == null ? new State() : before).steps((int) order.steps());
        }
        for (String input : job.inputs()) {
            String upload = order.inputs().get(input);
            if (upload == null) {
                throw new GraphException(input, "it is an input, and has no data yet", null);
            }
            job = job.bind(input, uploads.get(upload));
        }
        return job;
    }

    private JsonObject describe(Field field, Result result, boolean hasState) {
        Value value = result.get(field);
        State state = hasState ? result.state() : null;
        long weight = bytes(value) + (state == null ? 0 : state.save().length);
        return JsonObject.builder()
                .put(
                        "run",
                        runs.put(UUID.randomUUID().toString(), new Run(value, Pictures.title(field), state), weight))
                .putIfPresent("tick", state == null ? null : state.tick() - 1)
                .put("report", result.report().toJson())
                .put("value", ComposerJson.value(value))
                .build();
    }

    private HttpResponse download(ApiRequest call) {
        String format = call.segment("format");
        if (!Set.of("csv", "npy", "png").contains(format)) {
            throw new HttpError(404, "a result can be had as csv, npy or png");
        }
        Run run = runs.get(call.segment("run"));
        if (run.value().shape().length() > DOWNLOAD_NUMBERS_MAX) {
            throw new HttpError(422, "a download holds at most 4096² numbers; save the graph, and use bowline graph run");
        }
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try {
            ValueFiles.write(run.value(), format, run.title(), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ContentType type = switch (format) {
            case "csv" -> ContentTypes.TEXT_CSV_UTF8;
            case "png" -> MediaTypes.IMAGE_PNG.toContentType();
            default -> ContentTypes.APPLICATION_OCTET_STREAM;
        };
        return Responses.bytes(type, file.toByteArray());
    }

    private HttpResponse example(ApiRequest call) {
        ExampleGraph example = examples.stream()
                .filter(candidate -> candidate.name().equals(call.segment("name")))
                .findFirst()
                .orElseThrow(() -> new HttpError(404, "there is no example " + call.segment("name")));
        Json file = SavedGraphs.parse(example.file());
        JsonObject.Builder inputs = JsonObject.builder();
        Map<String, Field> unbound = Graph.fromJson(file).inputs();
        example.data()
                .filter(data -> unbound.size() == 1)
                .ifPresent(data -> unbound.forEach((id, input) -> inputs.put(
                        id,
                        upload(
                                String.valueOf(data.getFileName()),
                                ValueFiles.bytes(data, settings.uploadBytes()),
                                input.shape().kind()))));
        return Responses.json(JsonObject.of("graph", file, "inputs", inputs.build()));
    }

    /** A graph that is not complete is saved too, so that no work is lost. */
    private HttpResponse save(ApiRequest call) {
        Json graph = call.json();
        JsonObject check = new PartialGraph(graph).toJson();
        Path file = saved.write(
                call.segment("name"),
                graph.asObject(),
                call.header("If-None-Match").isEmpty());
        return Responses.json(JsonObject.of("file", file.toString(), "complete", check.path("complete")));
    }

    private static long bytes(Value value) {
        return (long) value.shape().length() * (value.shape().names().isEmpty() ? Float.BYTES : Double.BYTES);
    }

    @Override
    public void close() {
        executor.close();
    }
}
