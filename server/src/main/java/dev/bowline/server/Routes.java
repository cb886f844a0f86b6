package dev.bowline.server;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.http.javadsl.model.HttpHeader;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.headers.RawHeader;
import org.apache.pekko.util.ByteString;

/** Takes each request past the guards and limits to its endpoint, and turns whatever goes wrong into an answer. */
final class Dispatcher {
    private static final Duration BODY_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);
    private static final List<HttpHeader> HEADERS = List.of(
            RawHeader.create(
                    "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
            RawHeader.create("X-Content-Type-Options", "nosniff"),
            RawHeader.create("Cross-Origin-Resource-Policy", "same-origin"),
            RawHeader.create("Referrer-Policy", "same-origin"),
            RawHeader.create("Cache-Control", "no-store"));

    private final List<Endpoint> endpoints;
    private final Access access;
    private final ServeSettings settings;
    private final ActorSystem<?> system;
    private final Executor blocking;
    private final Semaphore bodyBytes;

    Dispatcher(List<Endpoint> endpoints, Access access, ServeSettings settings, ActorSystem<?> system) {
        this.endpoints = endpoints;
        this.access = access;
        this.settings = settings;
        this.system = system;
        this.blocking = system.dispatchers().lookup(DispatcherSelector.blocking());
        this.bodyBytes = new Semaphore(settings.bodiesBytes());
    }

    CompletionStage<HttpResponse> handle(HttpRequest request) {
        CompletionStage<HttpResponse> response;
        try {
            response = route(request);
        } catch (HttpError refusal) {
            response = drain(request).thenApply(done -> refusal.toResponse());
        }
        return response.exceptionally(thrown -> HttpError.of(thrown).toResponse())
                .thenApply(answer -> answer.addHeaders(HEADERS));
    }

    private CompletionStage<HttpResponse> route(HttpRequest request) {
        ApiRequest bare = new ApiRequest(request, Map.of(), ByteString.emptyByteString());
        List<String> segments = new ArrayList<>();
        request.getUri().pathSegments().forEach(segments::add);
        access.checkSite(bare.header("Host"), bare.header("Origin"));
        if (!segments.isEmpty() && Set.of("api", "metrics").contains(segments.get(0))) {
            access.checkToken(bare.header("Authorization"));
        }
        List<String> allowed = new ArrayList<>();
        for (Endpoint endpoint : endpoints) {
            Optional<Map<String, String>> values = endpoint.match(segments);
            if (values.isPresent() && endpoint.method().equals(request.method().value())) {
                return serve(endpoint, request, values.get());
            }
            values.ifPresent(found -> allowed.add(endpoint.method()));
        }
        if (allowed.isEmpty()) {
            throw new HttpError(
                    404, "there is no " + request.getUri().getPathString() + "; /openapi.json lists the paths");
        }
        String methods = String.join(", ", allowed);
        return drain(request)
                .thenApply(done -> new HttpError(405, "this path takes only " + methods)
                        .toResponse()
                        .addHeader(RawHeader.create("Allow", methods)));
    }

    private CompletionStage<HttpResponse> serve(Endpoint endpoint, HttpRequest request, Map<String, String> values) {
        boolean upload = endpoint.path().equals(ComposerApi.UPLOADS);
        int limit = upload ? settings.uploadBytes() : settings.bodyBytes();
        HttpError tooLarge = new HttpError(
                413,
                "the body is past the limit of " + limit + " bytes (bowline.serve." + (upload ? "upload" : "body")
                        + "-bytes)");
        long declared = request.entity().getContentLengthOption().orElse(0);
        if (declared > limit) {
            throw tooLarge;
        }
        AtomicInteger reserved = new AtomicInteger();
        reserve(reserved, (int) declared);
        return request.entity()
                .getDataBytes()
                .completionTimeout(BODY_TIMEOUT)
                .runFold(
                        ByteString.emptyByteString(),
                        (body, more) -> {
                            if ((long) body.size() + more.size() > limit) {
                                throw tooLarge;
                            }
                            reserve(reserved, body.size() + more.size());
                            return body.concat(more);
                        },
                        system)
                .handleAsync(
                        (body, thrown) -> {
                            if (thrown != null) {
                                throw unread(
                                        thrown instanceof CompletionException && thrown.getCause() != null
                                                ? thrown.getCause()
                                                : thrown);
                            }
                            return endpoint.handler().apply(new ApiRequest(request, values, body));
                        },
                        blocking)
                .thenCompose(response -> response)
                .whenComplete((response, thrown) -> bodyBytes.release(reserved.get()));
    }

    /** Raises one request's share of the room for bodies to this size. */
    private void reserve(AtomicInteger reserved, int size) {
        int more = Math.max(0, Math.min(size, settings.bodiesBytes()) - reserved.get());
        if (!bodyBytes.tryAcquire(more)) {
            throw new HttpError(429, "too many request bodies are in progress (bowline.serve.bodies-bytes)");
        }
        reserved.addAndGet(more);
    }

    private static HttpError unread(Throwable cause) {
        return cause instanceof HttpError problem
                ? problem
                : new HttpError(cause instanceof TimeoutException ? 408 : 400, "the body did not arrive whole");
    }

    /** Many clients read no answer until they have sent their whole body, unless they have asked first. */
    private CompletionStage<Done> drain(HttpRequest request) {
        return request.getHeader("Expect").isPresent()
                ? CompletableFuture.completedStage(Done.done())
                : request.entity()
                        .getDataBytes()
                        .takeWithin(DRAIN_TIMEOUT)
                        .run(system)
                        .exceptionally(thrown -> Done.done());
    }
}
