package dev.bowline.model;

import dev.bowline.membrane.Answer;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Hears one reply of a LangChain4j model that streams, and ends the stream once its answer is no longer wanted. */
final class StreamHandler implements StreamingChatResponseHandler {
    private final Exchange exchange;
    private final CompletableFuture<Answer> answer;
    private final AtomicBoolean hasHandle = new AtomicBoolean();
    private volatile boolean isComplete;

    StreamHandler(Exchange exchange, CompletableFuture<Answer> answer) {
        this.exchange = exchange;
        this.answer = answer;
    }

    @Override
    public void onPartialResponse(String piece) {
        if (!answer.isDone()) {
            exchange.wrote(piece);
        }
    }

    @Override
    public void onPartialResponse(PartialResponse piece, PartialResponseContext context) {
        hold(context.streamingHandle());
        onPartialResponse(piece.text());
    }

    @Override
    public void onPartialThinking(PartialThinking piece, PartialThinkingContext context) {
        hold(context.streamingHandle());
    }

    @Override
    public void onPartialToolCall(PartialToolCall piece, PartialToolCallContext context) {
        hold(context.streamingHandle());
    }

    @Override
    public void onCompleteResponse(ChatResponse response) {
        isComplete = true;
        try {
            answer.complete(ChatResponses.read(response, exchange, true));
        } catch (RuntimeException problem) {
            onError(problem);
        }
    }

    @Override
    public void onError(Throwable problem) {
        answer.complete(Failures.classify(problem));
    }

    /** LangChain4j gives a way to cancel only with a piece. A client that cannot cancel throws, and its pieces are ignored. */
    // The stage that is dropped only repeats the answer.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void hold(StreamingHandle handle) {
        if (!hasHandle.getAndSet(true)) {
            answer.whenComplete((result, problem) -> {
                if (!isComplete) {
                    handle.cancel();
                }
            });
        }
    }
}
