package dev.bowline.membrane.internal.http;

import static java.util.stream.Collectors.joining;

import dev.bowline.membrane.Answer;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A bearer token from the environment. It goes into one header, and is cut out of whatever comes back. */
public final class Credential {
    public static final Credential NONE = new Credential(null, "");

    /** Local servers take any word as a key. Cutting "none" out of every result would spoil them. */
    private static final int SECRET_LENGTH_MIN = 16;

    private final @Nullable String variable;
    private final String token;
    private final Pattern spellings;

    private Credential(@Nullable String variable, String token) {
        this.variable = variable;
        this.token = token;
        this.spellings =
                Pattern.compile(token.chars().mapToObj(Credential::spellings).collect(joining()));
    }

    /** Encoders escape punctuation: in JSON, in JSON within a JSON string, and in URLs. */
    private static String spellings(int c) {
        return Character.isLetterOrDigit(c)
                ? Character.toString(c)
                : "(?:\\\\{0,3}\\x{%1$x}|\\\\{1,2}u(?i:%1$04x)|%%(?i:%1$02x))".formatted(c);
    }

    public static Credential in(String variable, Function<String, @Nullable String> environment) {
        String token = environment.apply(variable);
        return new Credential(variable, token == null ? "" : token.strip());
    }

    /** The {@code Authorization} header, if one is sent. A token that is missing or unusable is a defect. */
    public Optional<String> header() {
        if (variable == null) {
            return Optional.empty();
        } else if (token.isEmpty()) {
            throw new ClassifiedFailure(Answer.defect("the environment variable " + variable + " is not set"));
        } else if (!token.chars().allMatch(c -> c > ' ' && c < 0x7F)) {
            throw new ClassifiedFailure(Answer.defect(
                    "the environment variable " + variable + " holds a space or a character that no token has"));
        }
        return Optional.of("Bearer " + token);
    }

    public Answer rejected(int status) {
        return Answer.defect(
                variable == null
                        ? "the server wants a credential (HTTP " + status + "), and the settings name none"
                        : "the server rejected the credential in " + variable + " (HTTP " + status + ")");
    }

    public String cutFromError(String text) {
        return token.isEmpty() ? text : spellings.matcher(text).replaceAll("[secret]");
    }

    public String cutFromResult(String text) {
        return token.length() < SECRET_LENGTH_MIN ? text : cutFromError(text);
    }
}
