package dev.bowline.mcp;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigUtil;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Credential;
import dev.bowline.membrane.internal.http.EndpointSettings;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code bowline.mcp}.
 *
 * @param links makes a new link to the server, and may block
 */
record ServerSettings(String name, Codec codec, Supplier<Link> links) {
    private static final List<String> KEYS = List.of("url", "token-env", "command", "env", "secret-env");

    static List<ServerSettings> in(Config bowline, Function<String, @Nullable String> environment) {
        return EndpointSettings.in(bowline, "mcp", KEYS).stream()
                .map(entry -> {
                    if (has(entry, "url") == has(entry, "command")) {
                        throw entry.invalid("url", "a server needs either a url or a command");
                    }
                    return has(entry, "url") ? http(entry, environment) : stdio(entry, environment);
                })
                .toList();
    }

    private static ServerSettings http(EndpointSettings entry, Function<String, @Nullable String> environment) {
        forbid(entry, "it goes with a command, and this server has a url", "env", "secret-env");
        URI url = entry.url();
        Credential token = entry.credential("token-env", environment);
        Codec codec = new Codec(List.of(token));
        return new ServerSettings(entry.name(), codec, () -> new HttpLink(url, token, codec));
    }

    private static ServerSettings stdio(EndpointSettings entry, Function<String, @Nullable String> environment) {
        forbid(entry, "it goes with a url; name a command's secrets in secret-env", "token-env");
        List<String> command = entry.optional("command", Config::getStringList).orElseThrow();
        if (command.isEmpty() || command.get(0).isBlank()) {
            throw entry.invalid("command", "expected a program and its arguments, as in [python3, server.py]");
        }
        List<String> secrets =
                collection(entry, "secret-env", Config::getStringList).orElse(List.of());
        if (!secrets.stream().allMatch(variable -> variable.matches("[A-Z_][A-Z0-9_]*"))) {
            throw entry.invalid(
                    "secret-env", "expected the names of environment variables, in capitals, and not the secrets");
        }
        Map<String, String> plain = new HashMap<>();
        collection(entry, "env", Config::getConfig)
                .ifPresent(env ->
                        env.root().keySet().forEach(name -> plain.put(name, env.getString(ConfigUtil.joinPath(name)))));
        Codec codec = new Codec(secrets.stream()
                .map(variable -> Credential.in(variable, environment))
                .toList());
        return new ServerSettings(entry.name(), codec, () -> {
            Map<String, String> variables = new HashMap<>(plain);
            secrets.forEach(variable -> variables.put(variable, required(variable, environment)));
            return StdioLink.start(entry.name(), command, variables, codec);
        });
    }

    /** Spring Boot gives an empty list or map as an empty string. */
    private static <T> Optional<T> collection(
            EndpointSettings entry, String key, BiFunction<Config, String, T> getter) {
        return entry.optional(key, Config::getAnyRef)
                .filter(value -> !value.equals(""))
                .flatMap(value -> entry.optional(key, getter));
    }

    private static String required(String variable, Function<String, @Nullable String> environment) {
        String value = environment.apply(variable);
        if (value == null || value.isBlank()) {
            throw new ClassifiedFailure(Answer.defect("the environment variable " + variable + " is not set"));
        }
        return value;
    }

    private static boolean has(EndpointSettings entry, String key) {
        return entry.optional(key, Config::getValue).isPresent();
    }

    private static void forbid(EndpointSettings entry, String cause, String... keys) {
        Stream.of(keys).filter(key -> has(entry, key)).findFirst().ifPresent(key -> {
            throw entry.invalid(key, cause);
        });
    }
}
