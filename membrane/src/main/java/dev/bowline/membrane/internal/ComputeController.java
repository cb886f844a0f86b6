package dev.bowline.membrane.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.bowline.core.internal.definition.Scope;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Answers {@code compute} services: the result is an expression over the scope. Every machine has one. */
final class ComputeController implements Controller {
    private static final int CACHED_MAX = 10_000;

    private final LoadingCache<String, Expression> compiled = Caffeine.newBuilder()
            .maximumSize(CACHED_MAX)
            .executor(Runnable::run)
            .build(Expression::compile);

    @Override
    public String name() {
        return "compute";
    }

    @Override
    public boolean claims(Request request) {
        return request.data().has("compute");
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        Expression expression = compiled.get(request.data().path("compute").asString());
        return CompletableFuture.completedFuture(
                Answer.result(Scope.ofRequest(request.key(), request.data()).evaluate(expression)));
    }
}
