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
import org.jspecify.annotations.Nullable;

/** Collects one HTTP reply within its limits, and keeps the status whatever becomes of the body. */
final class IncomingReply implements BodyHandler<Boolean>, BodySubscriber<Boolean> {
    private static final int BYTES_MAX = 16 << 20;

    /** The heap that a byte takes while it is buffered, decoded and parsed. */
    private static final int HEAP_PER_BYTE = 6;

    /** The heap that a JSON value or name takes. Those within strings count too, since a model's JSON is in one. */
    private static final int HEAP_PER_VALUE = 64;

    private static final Set<Integer> BODILESS = Set.of(204, 205, 303);

    private static final Answer.Failed BROKE_OFF = Answer.failed(Cause.INVALID, "the reply broke off");
    private static final Answer.Failed COMPRESSED =
            Answer.failed(Cause.INVALID, "the reply is compressed, though it was asked not to be");

    private final ReplyBudget budget;
    private final Object endpoint;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private volatile @Nullable ResponseInfo head;
    private volatile Answer.@Nullable Failed loss = BROKE_OFF;
    private volatile boolean released;
    private Flow.@Nullable Subscription subscription;
    private long heap;

    IncomingReply(ReplyBudget budget, Object endpoint) {
        this.endpoint = endpoint;
        this.budget = budget;
    }

    /** 0 if none has come. */
    int status() {
        ResponseInfo known = head;
        return known == null ? 0 : known.statusCode();
    }

    /** What has come by now, if the status has. */
    Optional<HttpReply> soFar(Credential credential) {
        return Optional.ofNullable(head).map(known -> soFar(known.statusCode(), known.headers(), credential));
    }

    private HttpReply soFar(int status, HttpHeaders headers, Credential credential) {
        // The body is read last, so that it cannot be older than the news that it is whole.
        Answer.Failed lost = loss;
        String text = BodyText.decode(body.toByteArray(), headers);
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
        if (ended.isDone()) {
            return;
        }
        for (ByteBuffer buffer : buffers) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            for (byte b : bytes) {
                heap += HEAP_PER_BYTE + (b == ',' || b == ':' || b == '[' || b == '{' ? HEAP_PER_VALUE : 0);
            }
            if (body.size() + bytes.length > BYTES_MAX) {
                refuse("the reply is over " + (BYTES_MAX >> 20) + " MiB");
                return;
            } else if (heap > budget.replyMax()) {
                refuse("the reply would take over " + (budget.replyMax() >> 20) + " MiB of the heap once parsed");
                return;
            }
            body.writeBytes(bytes);
        }
        budget.hold(endpoint, this, heap, () -> requireNonNull(subscription).request(1));
        if (released) {
            budget.release(this);
        }
    }

    private void refuse(String reason) {
        loss = Answer.failed(Cause.LIMIT, reason);
        body.reset();
        ended.complete(false);
        requireNonNull(subscription).cancel();
    }

    @Override
    public void onError(Throwable problem) {
        ended.completeExceptionally(problem);
    }

    @Override
    public void onComplete() {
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
