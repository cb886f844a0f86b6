package dev.bowline.server;

import dev.bowline.core.json.Json;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.apache.pekko.util.ByteString;

/** The leaves of the route tree. Each reads the body within the limits, then runs its handler on a thread that may block. */
final class Handlers extends AllDirectives {
    private static final Duration BODY_TIMEOUT = Duration.ofMinutes(1);

    private final ServeSettings settings;
    private final ActorSystem<?> system;
    private final Semaphore room;

    Handlers(ServeSettings settings, ActorSystem<?> system) {
        this.settings = settings;
        this.system = system;
        this.room = new Semaphore(settings.limit("bodies-bytes"));
    }

    Route onGet(Function<ApiRequest, HttpResponse> handler) {
        return get(() -> serve("body-bytes", handler.andThen(CompletableFuture::completedStage)));
    }

    Route json(Function<ApiRequest, CompletionStage<? extends Json>> handler) {
        return serve("body-bytes", request -> handler.apply(request).thenApply(Responses::json));
    }

    /** {@code setting} limits the size of the body. */
    Route serve(String setting, Function<ApiRequest, CompletionStage<HttpResponse>> handler) {
        return handle(request -> {
            AtomicInteger reserved = new AtomicInteger();
            reserve(setting, reserved, request.entity().getContentLengthOption().orElse(0));
            return request.entity()
                    .getDataBytes()
                    .completionTimeout(BODY_TIMEOUT)
                    .runFold(
                            ByteString.emptyByteString(),
                            (body, more) -> {
                                reserve(setting, reserved, (long) body.size() + more.size());
                                return body.concat(more);
                            },
                            system)
                    .exceptionally(Handlers::unread)
                    .thenComposeAsync(body -> handler.apply(new ApiRequest(request, body)), blocking())
                    .whenComplete((response, thrown) -> room.release(reserved.get()))
                    .exceptionally(thrown -> HttpError.of(thrown).toResponse());
        });
    }

    /** Asks the question if a permit is free, and holds that until the answer. Otherwise it is a 429 that says {@code busy}. */
    static <T> CompletionStage<T> limited(Semaphore permits, String busy, Supplier<CompletionStage<T>> question) {
        if (!permits.tryAcquire()) {
            throw new HttpError(429, busy);
        }
        return CompletableFuture.completedStage(question)
                .thenCompose(Supplier::get)
                .whenComplete((answer, failure) -> permits.release());
    }

    Executor blocking() {
        return system.dispatchers().lookup(DispatcherSelector.blocking());
    }

    /** Raises one request's share of the room for bodies to this size. */
    private void reserve(String setting, AtomicInteger reserved, long size) {
        int limit = settings.limit(setting);
        int more = (int) Math.max(0, Math.min(size, settings.limit("bodies-bytes")) - reserved.get());
        if (size > limit) {
            throw new HttpError(
                    413, "the body is past the limit of " + limit + " bytes (bowline.serve." + setting + ")");
        } else if (!room.tryAcquire(more)) {
            throw new HttpError(429, "too many request bodies are in progress (bowline.serve.bodies-bytes)");
        }
        reserved.addAndGet(more);
    }

    private static ByteString unread(Throwable thrown) {
        Throwable cause = Stages.causeOf(thrown);
        throw cause instanceof HttpError error
                ? error
                : new HttpError(cause instanceof TimeoutException ? 408 : 400, "the body did not arrive whole");
    }
}
