package dev.bowline.actors;

import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A default model whose words and answers a test gives, one at a time. It retries once. */
final class Writer implements Controller {
    record Call(ControllerContext context, Request request, CompletableFuture<Answer> answer) {
        Call says(String text) {
            context.generated(request, text);
            return this;
        }
    }

    final Queue<Call> calls = new ArrayDeque<>();
    private ControllerContext context;

    @Override
    public String name() {
        return "writer";
    }

    @Override
    public boolean claims(Request request) {
        return request.isForDefaultModel();
    }

    @Override
    public Policy policy() {
        return Policy.DEFAULT.withRetries(1);
    }

    @Override
    public void start(ControllerContext lent) {
        context = lent;
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        Call call = new Call(context, request, new CompletableFuture<>());
        calls.add(call);
        return call.answer();
    }
}
