package dev.bowline.model;

import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call of a model: what is asked, and where its text and its tokens go. */
final class Exchange {
    /** The tokens of one call. */
    record Usage(long input, long output) {
        /** Some providers count reasoning in the total alone. */
        static Usage of(long input, long output, long total) {
            long read = Math.max(input, 0);
            return new Usage(read, Math.max(Math.max(output, 0), Math.max(total, 0) - read));
        }
    }

    private final Request request;
    private final Prompt prompt;
    private final LiveText live;
    private final Consumer<Usage> meters;
    private @Nullable Usage usage;

    Exchange(Request request, Consumer<String> followers, Consumer<Usage> meters) {
        this.request = request;
        this.prompt = Prompt.of(request);
        this.live = new LiveText(request.isChat() ? followers : piece -> {});
        this.meters = meters;
    }

    Prompt prompt() {
        return prompt;
    }

    boolean isChat() {
        return request.isChat();
    }

    /** Takes the next piece of the model's text, from any thread. */
    synchronized void wrote(String piece) {
        live.add(piece);
    }

    /** Counts the call's tokens, once, whatever becomes of its reply. */
    synchronized void used(Usage tokens) {
        if (usage == null) {
            usage = tokens;
            meters.accept(tokens);
        }
    }

    /** What a reply that the model finished comes to. */
    synchronized Answer answer(Reply reply) {
        Answer answer = reply.answer(request);
        if (!request.isChat() || !(answer instanceof Answer.Result result)) {
            return answer;
        }
        live.end(reply.thought(request).answer());
        return usage == null
                ? result
                : new Answer.Result(
                        result.value()
                                .asObject()
                                .with("usage", JsonObject.of("input", usage.input(), "output", usage.output())),
                        result.reasoning());
    }
}
