package dev.bowline.mcp;

import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import io.modelcontextprotocol.modern.McpSchema.ListToolsResult;
import io.modelcontextprotocol.modern.client.McpAsyncClient;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps one link to a server, which the first request opens, and the first after its loss opens again. Requests that come
 * together share an attempt to connect, and listings share a fetch. Thread-safe.
 */
final class Connection {
    private static final String IDEMPOTENCY_KEY = "dev.bowline/idempotencyKey";

    private record Open(Link link, McpAsyncClient client) {}

    private final ServerSettings server;
    private final Mono<Open> open;
    private final AtomicInteger callsUnderWay = new AtomicInteger();
    private final AtomicReference<Listing> latest = new AtomicReference<>(Listing.EMPTY);

    /** Shared work has a timeout of its own, or requests that kept joining it would keep it alive. */
    private volatile Duration timeout = Policy.DEFAULT.timeout();

    private @Nullable Link link;
    private CompletableFuture<Listing> fetching = CompletableFuture.completedFuture(Listing.EMPTY);
    private boolean isStopped;

    Connection(ServerSettings server) {
        this.server = server;
        this.open = Mono.defer(this::connect)
                .subscribeOn(Schedulers.boundedElastic())
                .onErrorMap(Link.Gone::new)
                .cacheInvalidateIf(known -> !isUsable(known.link()));
    }

    synchronized void start(Duration listingTimeout) {
        timeout = listingTimeout;
        isStopped = false;
    }

    void stop() {
        Link last;
        synchronized (this) {
            isStopped = true;
            last = link;
            link = null;
        }
        if (last != null) {
            last.close();
        }
    }

    Mono<Answer> list(Request request) {
        return Mono.fromFuture(fetch(), true)
                .map(tools -> tools.answer(request.scope().text("version")))
                .onErrorResume(problem -> Mono.just(Failures.of(problem, server, false)));
    }

    Mono<Answer> call(Request request) {
        JsonObject args = request.scope().get("args") instanceof JsonObject given ? given : JsonObject.EMPTY;
        return ask(known -> known.client()
                        .tool(request.tool().orElseThrow())
                        .arguments(server.codec().toMap(args))
                        .meta(Map.of(IDEMPOTENCY_KEY, request.idempotencyKey()))
                        .call())
                .map(result -> Results.of(result, server.codec()))
                .onErrorResume(problem -> Mono.just(Failures.of(problem, server, true)))
                .doFirst(callsUnderWay::incrementAndGet)
                .doFinally(end -> callsUnderWay.decrementAndGet());
    }

    /** A link that turns out to be gone is replaced once. */
    private <T> Mono<T> ask(Function<Open, Mono<T>> question) {
        return open.flatMap(
                known -> question.apply(known).onErrorResume(Link.Gone.class, gone -> open.flatMap(question)));
    }

    /** The fetch that is under way, or a new one. It goes on to its own timeout though nobody waits, so that a hang is noticed. */
    private synchronized CompletableFuture<Listing> fetch() {
        if (fetching.isDone()) {
            fetching = ask(known -> pages(known.client())
                            .timeout(timeout)
                            .doOnError(TimeoutException.class, silence -> dropIfIdle(known.link())))
                    .map(fetched -> latest.accumulateAndGet(fetched, Listing::updatedTo))
                    .toFuture();
        }
        return fetching;
    }

    /** A server that works on a call may be too busy to list its tools. */
    private void dropIfIdle(Link silent) {
        if (callsUnderWay.get() == 0) {
            drop(silent);
        }
    }

    private static Mono<Listing> pages(McpAsyncClient client) {
        return client.tools()
                .list()
                .expand(page -> page.nextCursor() == null || page.nextCursor().isEmpty()
                        ? Mono.empty()
                        : client.tools().cursor(page.nextCursor()).list())
                .map(ListToolsResult::tools)
                .collect(Listing.Pages::new, Listing.Pages::add)
                .map(Listing.Pages::listing);
    }

    private Mono<Open> connect() {
        Link fresh = replaceLink();
        return Revision.agree(fresh, server.codec())
                .timeout(timeout)
                .map(client -> new Open(fresh, client))
                .doOnError(problem -> drop(fresh))
                .doOnCancel(() -> drop(fresh));
    }

    private synchronized Link replaceLink() {
        if (link != null) {
            drop(link);
        }
        if (isStopped) {
            throw new IllegalStateException("the machine has stopped");
        }
        link = server.links().get();
        return link;
    }

    private synchronized void drop(Link lost) {
        if (lost.equals(link)) {
            link = null;
            lost.abandon();
        }
    }

    private synchronized boolean isUsable(Link known) {
        return known.equals(link) && !known.isGone();
    }
}
