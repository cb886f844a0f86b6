package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Health;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.pekko.http.javadsl.model.ContentType;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpHeader;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.headers.RawHeader;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.ExceptionHandler;
import org.apache.pekko.http.javadsl.server.MethodRejection;
import org.apache.pekko.http.javadsl.server.RejectionHandler;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/** The top of the route tree: the guards that each request passes, the headers of each answer, and the refusals. */
final class Routes extends AllDirectives {
    private static final ContentType PROMETHEUS = ContentTypes.parse("text/plain; version=0.0.4; charset=UTF-8");
    private static final List<HttpHeader> HEADERS = List.of(
            RawHeader.create(
                    "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
            RawHeader.create("X-Content-Type-Options", "nosniff"),
            RawHeader.create("Cross-Origin-Resource-Policy", "same-origin"),
            RawHeader.create("Referrer-Policy", "same-origin"),
            RawHeader.create("Cache-Control", "no-store"));

    private final Access access;
    private final Handlers on;
    private final ServeSettings settings;

    Routes(Access access, Handlers on, ServeSettings settings) {
        this.access = access;
        this.on = on;
        this.settings = settings;
    }

    /** {@code gates} has one for each machine, by id. */
    Route of(
            ServedMachines machines,
            Map<String, Gate> gates,
            StudioApi studio,
            @Nullable ComposerApi composer,
            Supplier<String> scrape,
            Supplier<Health> inputs) {
        SubmissionApi submissions = new SubmissionApi(machines, settings.facts());
        ReadingApi readings = new ReadingApi(machines, settings.streams(), on);
        BookmarkApi bookmarks = new BookmarkApi(machines);
        Route machineApi = concat(pathEnd(() -> on.onGet(request -> readings.machines())), pathPrefix(id -> {
            Supplier<Route> paths = () -> concat(
                    submissions.routes(id, on), readings.routes(id), bookmarks.routes(id, on), studio.routes(id, on));
            return machines.holding(id)
                    .map(served -> requireNonNull(gates.get(served.id())).guard(paths))
                    .orElseGet(paths);
        }));
        Route health = new HealthApi(machines, machine -> gates.get(machine.id()) instanceof NodeGate, inputs, access)
                .routes(on);
        Route composerApi = composer == null
                ? failWith(new HttpError(404, "this server was started without the composer"))
                : composer.routes();
        Route api = concat(pathPrefix("machines", () -> machineApi), pathPrefix("composer", () -> composerApi));
        Route metrics = on.onGet(
                request -> on.responses().bytes(PROMETHEUS, scrape.get().getBytes(UTF_8)));
        return guard(concat(
                pathPrefix("api", () -> withToken(api)),
                path("metrics", () -> withToken(metrics)),
                pathPrefix("health", () -> health),
                new Page().routes(on)));
    }

    private Route guard(Route paths) {
        Route guarded = extractRequest(request -> {
            access.checkSite(ApiRequest.header(request, "Host"), ApiRequest.header(request, "Origin"));
            ApiRequest.requireUtf8Query(request);
            return ignoreTrailingSlash(() -> paths);
        });
        RejectionHandler unmatched = RejectionHandler.newBuilder()
                .handleAll(MethodRejection.class, this::wrongMethod)
                .handleNotFound(extractUri(uri -> failWith(
                        new HttpError(404, "there is no " + uri.getPathString() + "; /openapi.json lists the paths"))))
                .build();
        ExceptionHandler refused = ExceptionHandler.newBuilder()
                .matchAny(thrown -> refuse(HttpError.of(thrown).toResponse()))
                .build();
        return respondWithHeaders(
                HEADERS, () -> handleExceptions(refused, () -> handleRejections(unmatched, () -> guarded)));
    }

    private Route withToken(Route inner) {
        return optionalHeaderValueByName("Authorization", authorization -> {
            access.checkToken(authorization);
            return inner;
        });
    }

    private Route wrongMethod(List<MethodRejection> rejections) {
        String methods = rejections.stream()
                .map(other -> other.supported().value())
                .distinct()
                .collect(Collectors.joining(", "));
        return refuse(new HttpError(405, "this path takes only " + methods)
                .toResponse()
                .addHeader(RawHeader.create("Allow", methods)));
    }

    /** Many clients read no answer until they have sent their whole body, unless they have asked first. */
    private Route refuse(HttpResponse refusal) {
        return extractRequestContext(context -> {
            if (context.getRequest().getHeader("Expect").isPresent()) {
                return complete(refusal);
            }
            var body = context.getRequest().entity().getDataBytes().takeWithin(Connection.DRAIN);
            return onComplete(body.run(context.getMaterializer()), drained -> complete(refusal));
        });
    }
}
