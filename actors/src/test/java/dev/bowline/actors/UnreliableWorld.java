package dev.bowline.actors;

import dev.bowline.core.Cause;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Controllers that delay, repeat, fail and never answer, and that note every request they are sent. Thread-safe. */
final class UnreliableWorld {
    /** A request as it was sent, and how many tuples were durable at that moment. */
    record Send(Request request, int durable) {}

    private static final Policy IMPATIENT = Policy.DEFAULT.withTimeout(Duration.ofSeconds(30));

    private final SplittableRandom random;
    private final MemoryDisk disk;
    private final Consumer<String> seen;
    private final List<Send> sends = new ArrayList<>();
    private final List<Runnable> delayed = new ArrayList<>();
    private boolean mended;

    UnreliableWorld(SplittableRandom random, MemoryDisk disk, Consumer<String> seen) {
        this.random = random;
        this.disk = disk;
        this.seen = seen;
    }

    /** The default model, which is retried. */
    Controller model() {
        return new Claimant(
                "model", Request::isForDefaultModel, IMPATIENT.withRetries(1).withInFlightMax(3));
    }

    /** For {@code via: careful}. */
    Controller atMostOnce() {
        return new Claimant(
                "careful", request -> "careful".equals(request.data().text("via")), IMPATIENT.withAtMostOnce(true));
    }

    synchronized List<Send> sends() {
        return List.copyOf(sends);
    }

    /** Gives one of the delayed answers, whether or not it is still wanted. */
    synchronized void answerOne() {
        if (!delayed.isEmpty()) {
            delayed.remove(random.nextInt(delayed.size())).run();
        }
    }

    /** From now on, every request is answered at once. */
    synchronized void mend() {
        mended = true;
        delayed.forEach(Runnable::run);
    }

    private synchronized CompletionStage<Answer> receive(Request request) {
        sends.add(new Send(request, disk.size()));
        Answer answer = request.isInference()
                ? Answer.inference("state " + request.offset(), random.nextInt(1, 5) / 4.0)
                : Answer.result(JsonObject.of("items", Collections.nCopies(random.nextInt(1, 3), request.offset())));
        Echo stage = new Echo();
        switch (mended ? -1 : random.nextInt(12)) {
            case 0, 1, 2 -> delayed.add(() -> stage.complete(answer));
            case 3 -> seen.accept("no answer");
            case 4 -> throw new IllegalStateException("the world is broken");
            case 5 -> stage.complete(Answer.retryable(Cause.ERROR, "busy", Duration.ofSeconds(5)));
            case 6 -> stage.complete(Answer.result("nonsense"));
            default -> stage.complete(answer);
        }
        return stage;
    }

    /** A stage that ignores cancellation, and tells each listener twice. */
    private final class Echo extends CompletableFuture<Answer> {
        private volatile boolean unwanted;

        @Override
        public boolean cancel(boolean interrupt) {
            unwanted = true;
            return false;
        }

        @Override
        public boolean complete(Answer answer) {
            if (unwanted && !isDone()) {
                seen.accept("late answer");
            }
            return super.complete(answer);
        }

        @Override
        public <U> CompletableFuture<U> handle(BiFunction<? super Answer, Throwable, ? extends U> listener) {
            return super.handle((answer, problem) -> {
                U unused = listener.apply(answer, problem);
                seen.accept("repeated answer");
                return listener.apply(answer, problem);
            });
        }

        @Override
        public CompletableFuture<Answer> whenComplete(BiConsumer<? super Answer, ? super Throwable> listener) {
            return handle((answer, problem) -> {
                listener.accept(answer, problem);
                return answer;
            });
        }
    }

    private final class Claimant implements Controller {
        private final String name;
        private final Predicate<Request> claims;
        private final Policy policy;

        Claimant(String name, Predicate<Request> claims, Policy policy) {
            this.name = name;
            this.claims = claims;
            this.policy = policy;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public boolean claims(Request request) {
            return claims.test(request);
        }

        @Override
        public Policy policy() {
            return policy;
        }

        @Override
        public CompletionStage<Answer> discharge(Request request) {
            return receive(request);
        }
    }
}
