package dev.bowline.model;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.internal.http.EndpointSettings;
import dev.bowline.membrane.internal.http.Statuses;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Answers instructions, inference and agents with a language model. One controller serves one machine.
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
    private final Model model;

    private record Started(ControllerContext context, Counter input, Counter output) {
        void count(Exchange.Usage usage) {
            input.increment((double) usage.input());
            output.increment((double) usage.output());
        }
    }

    private volatile @Nullable Started started;

    ModelController(String name, boolean isDefault, Model model) {
        this.name = EndpointSettings.requireViaName(name);
        this.isDefault = isDefault;
        this.model = model;
    }

    /** The default model, named {@code model}. It answers inference, and instructions and agents with that {@code via} or none. */
    public static ModelController of(ChatModel model) {
        return new ModelController(DEFAULT_NAME, true, LangChainModel.of(model));
    }

    /** As {@link #of(ChatModel)}, but an agent's text can be followed as it is generated. */
    public static ModelController of(StreamingChatModel model) {
        return new ModelController(DEFAULT_NAME, true, LangChainModel.of(model));
    }

    /**
     * A model that answers only the instructions and agents whose {@code via} is this name.
     *
     * @throws IllegalArgumentException if the name is blank or {@code caller}
     */
    public static ModelController named(String name, ChatModel model) {
        return new ModelController(name, false, LangChainModel.of(model));
    }

    /** As {@link #named(String, ChatModel)}, but an agent's text can be followed as it is generated. */
    public static ModelController named(String name, StreamingChatModel model) {
        return new ModelController(name, false, LangChainModel.of(model));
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
        model.start(context);
        started = new Started(context, tokens(context, "input"), tokens(context, "output"));
    }

    private Counter tokens(ControllerContext context, String type) {
        return Counter.builder("bowline.model.tokens")
                .tags("machine", context.machineId(), "controller", name, "type", type)
                .tag("model", model.name().orElse(name))
                .register(context.meters());
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        Started now = requireNonNull(started, "the controller has not been started");
        return model.ask(new Exchange(request, piece -> now.context().generated(request, piece), now::count));
    }
}
