package dev.bowline.membrane.internal.http;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** Collects an HTTP reply's body, and closes the connection as soon as it passes the size limit. */
final class BoundedBody implements BodySubscriber<byte[]> {
    static final int BYTES_MAX = 16 << 20;

    private final BodySubscriber<byte[]> whole = BodySubscribers.ofByteArray();
    private Flow.@Nullable Subscription subscription;
    private long bytes;

    @Override
    public void onSubscribe(Flow.Subscription started) {
        subscription = started;
        whole.onSubscribe(started);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
        if (bytes <= BYTES_MAX) {
            whole.onNext(buffers);
        } else if (subscription != null) {
            whole.onError(new ClassifiedFailure(
                    Answer.failed(Cause.LIMIT, "the reply is over " + (BYTES_MAX >> 20) + " MiB")));
            subscription.cancel();
        }
    }

    @Override
    public void onError(Throwable problem) {
        whole.onError(problem);
    }

    @Override
    public void onComplete() {
        whole.onComplete();
    }

    @Override
    public CompletionStage<byte[]> getBody() {
        return whole.getBody();
    }
}
