package dev.bowline.server;

import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.apache.pekko.japi.function.Procedure;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** The leaves of the route tree. Each reads the body within the limits, then runs its handler on a thread that may block. */
final class Handlers extends AllDirectives {
    private static final Duration BODY_TIMEOUT = Duration.ofMinutes(1);
    private static final long HISTORIES_MAX = Math.max(2, HeapShare.READING.bytes() / (32 << 20));

    private final ServeSettings settings;
    private final ActorSystem<?> system;
    private final Room bodies;
    private final Responses responses;
    private final Turns turns;

    Handlers(ServeSettings settings, ActorSystem<?> system, Room bodies) {
        this.settings = settings;
        this.system = system;
        this.bodies = bodies;
        this.responses = new Responses(settings.answers());
        this.turns = new Turns(blocking());
    }

    Responses responses() {
        return responses;
    }

    Route onGet(Function<ApiRequest, HttpResponse> handler) {
        return get(() -> serve("body-bytes", handler.andThen(CompletableFuture::completedStage)));
    }

    Route respond(Function<ApiRequest, CompletionStage<HttpResponse>> handler) {
        return serve("body-bytes", handler);
    }

    Route json(Function<ApiRequest, CompletionStage<? extends Json>> handler) {
        return serve("body-bytes", request -> handler.apply(request).thenApply(responses::json));
    }

    /** A GET whose cost follows what a machine holds, and which waits in a line. */
    Route question(
            Function<ApiRequest, Turns.Line> line, Function<ApiRequest, CompletionStage<? extends Json>> handler) {
        return get(() -> serve(
                "body-bytes",
                request -> inTurn(
                        line.apply(request),
                        request,
                        () -> handler.apply(request).thenApply(responses::json))));
    }

    /** The line of a question that is answered from memory, about the query's key. */
    static Function<ApiRequest, Turns.Line> aboutKey(String machine) {
        return request -> new Turns.Line(machine + "/state", request.query("key"), Long.MAX_VALUE);
    }

    /** The line of one that reads the journal, whose commits may be large: only a few keys are read at once. */
    static Function<ApiRequest, Turns.Line> aboutHistory(String machine) {
        return request -> new Turns.Line(machine + "/history", request.query("key"), HISTORIES_MAX);
    }

    /** As {@link Turns#take}. The work starts on a thread that may block. */
    <T> CompletionStage<T> inTurn(Turns.Line line, ApiRequest request, Supplier<CompletionStage<T>> work) {
        return turns.take(line, request::isClientGone, work);
    }

    /** Whole files of one kind are read or written one at a time. */
    Route file(String kind, String setting, Function<ApiRequest, HttpResponse> handler) {
        return serve(
                setting,
                request -> inTurn(
                        new Turns.Line(kind), request, () -> CompletableFuture.completedStage(handler.apply(request))));
    }

    /** {@code setting} limits the size of the body. */
    private Route serve(String setting, Function<ApiRequest, CompletionStage<HttpResponse>> handler) {
        return handle(request -> {
            requireFit(setting, request.entity().getContentLengthOption().orElse(0));
            Spool body = new Spool(bodies).awaitClient();
            return receive(request, setting, body)
                    .thenRun(body.claim()::keep)
                    .thenComposeAsync(arrived -> handler.apply(new ApiRequest(request, body)), blocking())
                    .whenComplete((response, thrown) -> body.close())
                    .exceptionally(thrown -> HttpError.of(thrown).toResponse());
        });
    }

    /** The rest of a body that is refused is dropped as it comes, for a while, so that its client gets to read the refusal. */
    private CompletionStage<Void> receive(HttpRequest request, String setting, Spool body) {
        CompletableFuture<Done> ended = new CompletableFuture<>();
        AtomicReference<@Nullable HttpError> refusal = new AtomicReference<>();
        Procedure<ByteString> take = piece -> {
            try {
                if (refusal.get() == null) {
                    requireFit(setting, body.size() + piece.size());
                    body.write(piece.toArrayUnsafe());
                }
            } catch (HttpError refused) {
                refusal.set(refused);
                body.close();
                CompletionStage<Done> unused =
                        ended.completeOnTimeout(Done.done(), Connection.DRAIN.toMillis(), TimeUnit.MILLISECONDS);
            }
        };
        request.entity()
                .getDataBytes()
                .completionTimeout(BODY_TIMEOUT)
                .runForeach(take, system)
                .whenComplete((done, thrown) -> {
                    refusal.compareAndSet(null, thrown == null ? null : unread(Stages.causeOf(thrown)));
                    ended.complete(Done.done());
                });
        return ended.thenRun(() -> {
            HttpError refused = refusal.get();
            if (refused != null) {
                throw refused;
            }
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

    private void requireFit(String setting, long size) {
        int limit = settings.limit(setting);
        if (size > limit) {
            throw new HttpError(
                    413, "the body is past the limit of " + limit + " bytes (bowline.serve." + setting + ")");
        }
        bodies.requireFit(size);
    }

    private static HttpError unread(Throwable cause) {
        if (cause instanceof HttpError error) {
            return error;
        } else if (cause instanceof TimeoutException) {
            return new HttpError(408, "the body did not arrive within " + BODY_TIMEOUT.toSeconds() + " s");
        }
        String reason = String.valueOf(cause.getMessage());
        return new HttpError(
                reason.contains("exceeds the configured limit") ? 413 : 400,
                "the body did not arrive whole: " + reason);
    }
}
