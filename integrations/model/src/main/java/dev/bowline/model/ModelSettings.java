package dev.bowline.model;

import com.typesafe.config.Config;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.EndpointSettings;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes controllers of the entries under {@code bowline.models}. */
final class ModelSettings {
    private static final String COMPLETIONS = "/chat/completions";
    private static final List<String> KEYS = List.of(
            "url", "model", "api-key-env", "response-format", "max-tokens", "max-completion-tokens", "temperature");

    private ModelSettings() {}

    static List<Controller> controllers(Config bowline, Function<String, @Nullable String> environment) {
        return EndpointSettings.in(bowline, "models", KEYS).stream()
                .map(entry -> controller(entry, environment))
                .toList();
    }

    private static Controller controller(EndpointSettings entry, Function<String, @Nullable String> environment) {
        Integer maxTokens = tokens(entry, "max-tokens");
        Integer maxCompletionTokens = tokens(entry, "max-completion-tokens");
        if (maxTokens != null && maxCompletionTokens != null) {
            throw entry.invalid("max-tokens", "set this or max-completion-tokens, whichever the server knows");
        }
        Double temperature = entry.optional("temperature", Config::getDouble).orElse(null);
        if (temperature != null && !(temperature >= 0 && temperature <= 2)) {
            throw entry.invalid("temperature", "expected a number from 0 to 2");
        }
        Endpoint endpoint = new Endpoint(completions(entry.url()), entry.credential("api-key-env", environment));
        ChatModel model = OpenAiChatModel.builder()
                .httpClientBuilder(new Transport(endpoint))
                .baseUrl(entry.url().toString())
                .modelName(entry.text("model"))
                .maxTokens(maxTokens)
                .maxCompletionTokens(maxCompletionTokens)
                .temperature(temperature)
                .returnThinking(true)
                .maxRetries(0)
                .build();
        return new ModelController(
                entry.name(), entry.name().equals(ModelController.DEFAULT_NAME), model, format(entry), endpoint);
    }

    private static URI completions(URI base) {
        String path = base.getRawPath().replaceFirst("/+$", "");
        return URI.create(base.getScheme() + "://" + base.getRawAuthority()
                + (path.endsWith(COMPLETIONS) ? path : path + COMPLETIONS)
                + (base.getRawQuery() == null ? "" : "?" + base.getRawQuery()));
    }

    private static @Nullable Integer tokens(EndpointSettings entry, String key) {
        Integer count = entry.optional(key, Config::getInt).orElse(null);
        if (count != null && count < 1) {
            throw entry.invalid(key, "expected at least 1");
        }
        return count;
    }

    private static Prompt.Format format(EndpointSettings entry) {
        return switch (entry.optional("response-format", Config::getString).orElse("json-schema")) {
            case "json-schema" -> Prompt.Format.JSON_SCHEMA;
            case "json-object" -> Prompt.Format.JSON_OBJECT;
            case "text" -> Prompt.Format.TEXT;
            default -> throw entry.invalid("response-format", "expected json-schema, json-object or text");
        };
    }
}
