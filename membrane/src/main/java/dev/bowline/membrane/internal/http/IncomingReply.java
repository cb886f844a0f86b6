package dev.bowline.membrane.internal.http;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Collects one HTTP reply within its limits, and keeps the status whatever becomes of the body. Of a stream of events, only
 * the unfinished event and what the reader keeps count against the limits.
 */
final class IncomingReply implements BodyHandler<Boolean>, BodySubscriber<Boolean> {
    private static final int BYTES_MAX = 16 << 20;

    /** The heap that a byte takes while it is buffered, decoded and parsed. */
    private static final int HEAP_PER_BYTE = 6;

    /** The heap that a JSON value or name takes. Those within strings count too, since a model's JSON is in one. */
    private static final int HEAP_PER_VALUE = 64;

    /** A stream shows itself within this many bytes. */
    private static final int START_MAX = 32;

    private static final Set<Integer> BODILESS = Set.of(204, 205, 303);

    private static final Answer.Failed BROKE_OFF = Answer.failed(Cause.INVALID, "the reply broke off");
    private static final Answer.Failed COMPRESSED =
            Answer.failed(Cause.INVALID, "the reply is compressed, though it was asked not to be");

    private final ReplyBudget budget;
    private final Object endpoint;
    private final Credential credential;
    private final @Nullable EventReader reader;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private volatile @Nullable ResponseInfo head;
    private volatile Answer.@Nullable Failed loss = BROKE_OFF;
    private volatile boolean released;
    private Flow.@Nullable Subscription subscription;
    private volatile @Nullable EventStream events;

    /** The body, or what the reader has kept of it. */
    private final Size kept = new Size();

    private final Size event = new Size();

    private static final class Size {
        long bytes;
        long heap;

        void add(int next) {
            bytes++;
            heap += HEAP_PER_BYTE + (next == ',' || next == ':' || next == '[' || next == '{' ? HEAP_PER_VALUE : 0);
        }

        void clear() {
            bytes = 0;
            heap = 0;
        }
    }

    /** With no reader, a stream of events is a body like any other. */
    IncomingReply(ReplyBudget budget, Object endpoint, Credential credential, @Nullable EventReader reader) {
        this.endpoint = endpoint;
        this.budget = budget;
        this.credential = credential;
        this.reader = reader;
    }

    /** 0 if none has come. */
    int status() {
        ResponseInfo known = head;
        return known == null ? 0 : known.statusCode();
    }

    /** What has come by now, if the status has. */
    Optional<HttpReply> soFar() {
        return Optional.ofNullable(head).map(known -> soFar(known.statusCode(), known.headers()));
    }

    private HttpReply soFar(int status, HttpHeaders headers) {
        // The body is read last, so that it cannot be older than the news that it is whole.
        Answer.Failed lost = loss;
        String text = events == null ? BodyText.decode(body.toByteArray(), headers) : assembled();
        if (text.isEmpty()) {
            // Unless the head says that there is no body, one that has not come is lost.
            boolean isEmpty = BODILESS.contains(status)
                    || headers.firstValue("Content-Length").orElse("").matches("0+");
            return new HttpReply(status, headers, "", isEmpty && BROKE_OFF.equals(lost) ? null : lost);
        } else if (headers.firstValue("Content-Encoding")
                .orElse("")
                .matches("(?i).*(gzip|deflate|compress|br|zstd).*")) {
            return new HttpReply(status, headers, "", COMPRESSED);
        }
        return new HttpReply(status, headers, credential.cutFromResult(text), lost);
    }

    private synchronized String assembled() {
        return requireNonNull(reader).body();
    }

    /** Gives its memory back to the budget. */
    void release() {
        released = true;
        budget.release(this);
    }

    @Override
    public BodySubscriber<Boolean> apply(ResponseInfo received) {
        head = received;
        return this;
    }

    @Override
    public void onSubscribe(Flow.Subscription started) {
        subscription = started;
        started.request(1);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        for (ByteBuffer buffer : buffers) {
            while (buffer.hasRemaining() && !ended.isDone()) {
                take(buffer.get());
            }
        }
        if (ended.isDone()) {
            return;
        }
        budget.hold(
                endpoint,
                this,
                kept.heap + event.heap,
                () -> requireNonNull(subscription).request(1));
        if (released) {
            budget.release(this);
        }
    }

    private void take(byte next) {
        EventStream stream = events;
        if (stream == null) {
            kept.add(next);
            body.write(next);
            if (next == ':' && reader != null && status() / 100 == 2 && body.size() <= START_MAX) {
                startStream();
            }
        } else if (stream.take(next)) {
            event.clear();
        } else {
            event.add(next);
        }
        if (kept.bytes + event.bytes > BYTES_MAX) {
            refuse("the reply is over " + (BYTES_MAX >> 20) + " MiB");
        } else if (kept.heap + event.heap > budget.replyMax()) {
            refuse("the reply would take over " + (budget.replyMax() >> 20) + " MiB of the heap once parsed");
        }
    }

    private void startStream() {
        if (EventStream.startsWith(body)) {
            events = new EventStream(this::onEvent);
            for (byte next : body.toByteArray()) {
                take(next);
            }
        }
    }

    // The stage that is dropped only hangs up.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void onEvent(String data) {
        boolean wantsMore;
        synchronized (this) {
            wantsMore = requireNonNull(reader)
                    .read(credential.cutFromResult(data), text -> text.chars().forEach(kept::add));
        }
        if (!wantsMore) {
            loss = null;
            ended.complete(true);
            // A connection whose reply ends soon is used again.
            Flow.Subscription open = requireNonNull(subscription);
            open.request(Long.MAX_VALUE);
            closed.orTimeout(1, TimeUnit.SECONDS).exceptionally(late -> {
                open.cancel();
                return false;
            });
        }
    }

    private void refuse(String reason) {
        loss = Answer.failed(Cause.LIMIT, reason);
        events = null;
        body.reset();
        ended.complete(false);
        requireNonNull(subscription).cancel();
    }

    @Override
    public void onError(Throwable problem) {
        closed.complete(false);
        ended.completeExceptionally(problem);
    }

    @Override
    public void onComplete() {
        closed.complete(true);
        EventStream stream = events;
        if (stream != null && !ended.isDone()) {
            stream.end();
        }
        if (!ended.isDone()) {
            loss = null;
            ended.complete(true);
        }
    }

    /** Whether the body is whole. */
    @Override
    public CompletionStage<Boolean> getBody() {
        return ended;
    }
}
