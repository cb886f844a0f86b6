package dev.bowline.actors.internal;

import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.stage.AbstractOutHandler;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.jspecify.annotations.Nullable;

/**
 * A stream of a log's entries, which reads only on demand. Pekko's own operators each fetch an element ahead, and a stalled
 * reader would hold all of those, however large.
 */
final class LogSource extends GraphStage<SourceShape<Entry>> {
    private static final Head START = new Head(0, 0);

    private final SourceShape<Entry> shape = SourceShape.of(Outlet.create("LogSource.out"));
    private final Function<Head, CompletableFuture<Head>> headAfter;
    private final boolean follows;
    private final BiFunction<Head, Head, Optional<LogCursor>> between;
    private final Patience reading;

    /**
     * @param headAfter the head to read up to next; the stream ends at one that has not moved
     * @param follows whether to go on after the first
     * @param between what is wanted of the stretch from one head to the next
     */
    LogSource(
            Function<Head, CompletableFuture<Head>> headAfter,
            boolean follows,
            BiFunction<Head, Head, Optional<LogCursor>> between,
            Patience reading) {
        this.headAfter = headAfter;
        this.follows = follows;
        this.between = between;
        this.reading = reading;
    }

    @Override
    public SourceShape<Entry> shape() {
        return shape;
    }

    @Override
    public GraphStageLogic createLogic(Attributes attributes) {
        return new Logic();
    }

    private final class Logic extends GraphStageLogic {
        private final AsyncCallback<Runnable> inStage = createAsyncCallback(Runnable::run);
        private Head head = START;
        private Optional<LogCursor> cursor = Optional.empty();
        private Deque<Entry> slice = new ArrayDeque<>(0);
        private @Nullable CompletableFuture<?> awaited;

        Logic() {
            super(shape);
            setHandler(shape.out(), new AbstractOutHandler() {
                @Override
                public void onPull() {
                    advance();
                }
            });
        }

        @Override
        public void preStart() {
            advance();
        }

        private void advance() {
            if (awaited != null) {
                return;
            }
            if (slice.isEmpty() && isAvailable(shape.out()) && hasUnread()) {
                slice = cursor.orElseThrow().poll();
                if (slice.isEmpty()) {
                    await(reading.read(cursor.orElseThrow()::read), read -> slice = read);
                    return;
                }
            }
            if (!slice.isEmpty() && isAvailable(shape.out())) {
                push(shape.out(), slice.remove());
            }
            if (slice.isEmpty() && !hasUnread()) {
                if (follows || head.equals(START)) {
                    await(headAfter.apply(head), this::moveTo);
                } else {
                    completeStage();
                }
            }
        }

        private boolean hasUnread() {
            return cursor.isPresent() && !cursor.get().isDone();
        }

        private void moveTo(Head next) {
            if (next.sequence() > head.sequence()) {
                cursor = between.apply(head, next);
                head = next;
            } else {
                completeStage();
            }
        }

        private <T> void await(CompletableFuture<T> future, Consumer<T> use) {
            awaited = future;
            CompletionStage<T> unused = future.whenComplete((value, problem) -> {
                if (!future.isCancelled()) {
                    inStage.invoke(() -> resume(
                            problem == null ? () -> use.accept(value) : () -> failStage(Stages.causeOf(problem))));
                }
            });
        }

        private void resume(Runnable outcome) {
            awaited = null;
            outcome.run();
            if (!isClosed(shape.out())) {
                advance();
            }
        }

        @Override
        public void postStop() {
            if (awaited != null) {
                awaited.cancel(false);
            }
        }
    }
}
