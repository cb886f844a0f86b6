package dev.bowline.model;

import com.typesafe.config.Config;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.EndpointSettings;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes controllers of the entries under {@code bowline.models}. */
final class ModelSettings {
    private static final String COMPLETIONS = "/chat/completions";
    private static final List<String> KEYS = List.of(
            "url",
            "model",
            "api-key-env",
            "response-format",
            "max-tokens",
            "max-completion-tokens",
            "temperature",
            "stream");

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
        URI url = completions(entry.url());
        JsonObject options = JsonObject.builder()
                .put("model", entry.text("model"))
                .putIfPresent("max_tokens", maxTokens)
                .putIfPresent("max_completion_tokens", maxCompletionTokens)
                .putIfPresent("temperature", temperature)
                .build();
        Model model = new EndpointModel(
                new Endpoint(url, entry.credential("api-key-env", environment)),
                new CompletionRequests(url.getHost(), options, format(entry)),
                entry.optional("stream", Config::getBoolean).orElse(true));
        return new ModelController(entry.name(), entry.name().equals(ModelController.DEFAULT_NAME), model);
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

    private static CompletionRequests.Format format(EndpointSettings entry) {
        return switch (entry.optional("response-format", Config::getString).orElse("json-schema")) {
            case "json-schema" -> CompletionRequests.Format.JSON_SCHEMA;
            case "json-object" -> CompletionRequests.Format.JSON_OBJECT;
            case "text" -> CompletionRequests.Format.TEXT;
            default -> throw entry.invalid("response-format", "expected json-schema, json-object or text");
        };
    }
}
