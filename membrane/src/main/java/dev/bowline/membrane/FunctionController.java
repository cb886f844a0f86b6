package dev.bowline.membrane;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.LogContext;
import dev.bowline.membrane.internal.http.Cancellation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Hosts one function, for services that say {@code function: NAME}. It runs on Bowline's blocking dispatcher, so it may
 * block; a timeout or cancellation interrupts it. It is not retried unless its {@link Policy} says so.
 */
public final class FunctionController<T> implements Controller {
    /** A function of the bind's scope. It returns anything that {@link Json#of} takes, or a stage of that. */
    @FunctionalInterface
    public interface OfScope<T> {
        @Nullable
        Object apply(T scope) throws Exception;
    }

    /** As {@link OfScope}, for a function that also wants the key, the uid or the idempotency key. */
    @FunctionalInterface
    public interface OfRequest<T> {
        @Nullable
        Object apply(T scope, Request request) throws Exception;
    }

    private final String name;
    private final Class<T> scopeType;
    private final OfRequest<T> function;
    private final Policy policy;

    private volatile @Nullable ControllerContext lent;

    private FunctionController(String name, Class<T> scopeType, OfRequest<T> function, Policy policy) {
        this.name = name;
        this.scopeType = scopeType;
        this.function = function;
        this.policy = policy;
    }

    /** A function that gets the scope as this type: a record, as {@link Request#scope(Class)} reads it, or {@link JsonObject}. */
    public static <T> FunctionController<T> of(String name, Class<T> scopeType, OfScope<T> function) {
        return of(name, scopeType, (scope, request) -> function.apply(scope));
    }

    /** As the other {@code of}, with the request as well. */
    public static <T> FunctionController<T> of(String name, Class<T> scopeType, OfRequest<T> function) {
        return new FunctionController<>(name, scopeType, function, Policy.DEFAULT);
    }

    public FunctionController<T> withPolicy(Policy next) {
        return new FunctionController<>(name, scopeType, function, next);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Policy policy() {
        return policy;
    }

    @Override
    public void start(ControllerContext context) {
        lent = context;
    }

    @Override
    public boolean claims(Request request) {
        return name.equals(request.data().text("function"));
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        ControllerContext context = requireNonNull(lent, "the controller was not started");
        FutureTask<Boolean> call = new FutureTask<>(
                () -> LogContext.run(context.machineId(), request.key(), request.uid(), () -> call(request, answer)),
                true);
        context.blocking().execute(call);
        return Cancellation.cancelling(call, answer);
    }

    private void call(Request request, CompletableFuture<Answer> answer) {
        try {
            T scope;
            try {
                scope = request.scope(scopeType);
            } catch (JsonException e) {
                answer.complete(Answer.failed(
                        Cause.INVALID, "the scope does not fit " + scopeType.getSimpleName() + ": " + e.getMessage()));
                return;
            }
            Object result = function.apply(scope, request);
            if (result instanceof CompletionStage<?> later) {
                later.thenApply(FunctionController::toAnswer).whenComplete((value, problem) -> {
                    boolean unused = problem == null ? answer.complete(value) : answer.completeExceptionally(problem);
                });
            } else {
                answer.complete(toAnswer(result));
            }
        } catch (Throwable e) {
            answer.completeExceptionally(e);
        }
    }

    /** A function may return an {@link Answer} itself, to fail without an exception or to give its reasoning. */
    private static Answer toAnswer(@Nullable Object result) {
        try {
            return result instanceof Answer answer ? answer : Answer.result(result);
        } catch (JsonException e) {
            return Answer.failed(Cause.INVALID, "the result is not JSON: " + e.getMessage());
        }
    }
}
