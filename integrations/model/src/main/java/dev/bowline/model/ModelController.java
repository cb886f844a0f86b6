package dev.bowline.model;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.http.Cancellation;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.EndpointSettings;
import dev.bowline.membrane.internal.http.Statuses;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Answers instructions and inference with a language model. One controller serves one machine.
 *
 * <p>Build a {@link ChatModel} for it with {@code maxRetries(0)}: the membrane retries, and puts each resend on the log.
 * The model is called on the machine's blocking threads, and is interrupted when its answer is no longer wanted.
 */
public final class ModelController implements Controller {
    static final String DEFAULT_NAME = "model";

    private static final Policy POLICY =
            Policy.DEFAULT.withTimeout(Duration.ofMinutes(2)).withInFlightMax(8).withRetries(Statuses.RETRIES);

    private final String name;
    private final boolean isDefault;
    private final ChatModel model;
    private final Prompt.Format format;

    /** Null for a model of the user's own, which makes its own calls. */
    private final @Nullable Endpoint endpoint;

    private volatile @Nullable Executor blocking;

    ModelController(
            String name, boolean isDefault, ChatModel model, Prompt.Format format, @Nullable Endpoint endpoint) {
        this.name = EndpointSettings.requireViaName(name);
        this.isDefault = isDefault;
        this.model = model;
        this.format = format;
        this.endpoint = endpoint;
    }

    /** The default model, named {@code model}. It answers inference, and instructions with that {@code via} or none. */
    public static ModelController of(ChatModel model) {
        return new ModelController(DEFAULT_NAME, true, model, Prompt.Format.bestFor(model), null);
    }

    /**
     * A model that answers only the instructions whose {@code via} is this name.
     *
     * @throws IllegalArgumentException if the name is blank or {@code caller}
     */
    public static ModelController named(String name, ChatModel model) {
        return new ModelController(name, false, model, Prompt.Format.bestFor(model), null);
    }

    /**
     * One controller for each entry {@code models.<name>} of the {@code bowline} section; the entry named {@code model}
     * is the default one. A key that is missing from the environment is a defect once there is a request to answer.
     *
     * @throws com.typesafe.config.ConfigException if an entry is wrong
     */
    public static List<Controller> fromSettings(Config bowline) {
        return ModelSettings.controllers(bowline, System::getenv);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean claims(Request request) {
        return (isDefault && request.isForDefaultModel())
                || request.via().filter(name::equals).isPresent();
    }

    @Override
    public Policy policy() {
        return POLICY;
    }

    @Override
    public void start(ControllerContext context) {
        blocking = context.blocking();
        if (endpoint != null) {
            endpoint.traceWith(context.tracing());
        }
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        FutureTask<Boolean> call = new FutureTask<>(() -> {
            try {
                return answer.complete(ask(request));
            } catch (Throwable problem) {
                return answer.completeExceptionally(problem);
            }
        });
        requireNonNull(blocking, "the controller has not been started").execute(call);
        return Cancellation.cancelling(call, answer);
    }

    private Answer ask(Request request) {
        ChatResponse response;
        try {
            response = model.chat(Prompt.of(request, format));
        } catch (RuntimeException problem) {
            return Failures.classify(problem);
        }
        return Reply.read(response, request);
    }
}
