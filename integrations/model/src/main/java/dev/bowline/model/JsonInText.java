package dev.bowline.model;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.internal.http.HttpReply;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the JSON that a model has wrapped in prose or a code fence. It repairs nothing. */
final class JsonInText {
    /** Bounds the work on a reply that is all brackets. */
    private static final int BRACKETS_MAX = 200;

    /** A fence is a line of its own, and a JSON string holds no line break, so backticks within one never match. */
    private static final Pattern FENCE = Pattern.compile("(?dms)^[ \\t]*+```+\\w*+[ \\t\\r]*+\\n(.*?)^[ \\t]*+```");

    private static final Pattern JSON_START = Pattern.compile("\\{\\s*+\"|\\[\\s*+[\"{\\[]");

    private JsonInText() {}

    /**
     * The distinct values that may be the answer: the whole text, else those in fences, else those in the prose.
     *
     * @param type a schema's {@code type}; "object" or "array" passes over values of other kinds
     */
    static List<Json> find(String text, Json type) {
        Optional<Json> whole = HttpReply.parse(text);
        if (whole.isPresent()) {
            return List.of(whole.get());
        }
        List<Json> fenced = FENCE.matcher(text)
                .results()
                .flatMap(fence -> HttpReply.parse(fence.group(1)).stream())
                .filter(value -> fits(value, type))
                .distinct()
                .toList();
        return fenced.isEmpty() ? inProse(text, type) : fenced;
    }

    /** Where the pattern first matches other than within a well-formed JSON value, or -1. */
    static int firstOutside(String text, Pattern pattern) {
        Matcher match = pattern.matcher(text).useTransparentBounds(true);
        if (!match.find() || HttpReply.parse(text).isPresent()) {
            return -1;
        }
        Matcher jsonStart = JSON_START.matcher(text);
        int at = 0;
        for (int brackets = 0; match.region(at, text.length()).find(); brackets++) {
            if (brackets == BRACKETS_MAX || !jsonStart.region(at, match.start()).find()) {
                return match.start();
            }
            int end = endOfBrackets(text, jsonStart.start());
            boolean isValue = end > 0
                    && HttpReply.parse(text.substring(jsonStart.start(), end)).isPresent();
            at = isValue ? end : jsonStart.start() + 1;
        }
        return -1;
    }

    /** Only outermost brackets count: a well-formed part of a broken value is not the answer. */
    private static List<Json> inProse(String text, Json type) {
        Set<Json> found = new LinkedHashSet<>();
        Matcher jsonStart = JSON_START.matcher(text);
        int brackets = 0;
        int at = 0;
        while (at < text.length()) {
            if (text.charAt(at) != '{' && text.charAt(at) != '[') {
                at++;
                continue;
            }
            int end = endOfBrackets(text, at);
            Optional<Json> value = end < 0 ? Optional.empty() : HttpReply.parse(text.substring(at, end));
            boolean isBroken =
                    value.isEmpty() && jsonStart.region(at, text.length()).lookingAt();
            if ((isBroken && end < 0) || ++brackets > BRACKETS_MAX) {
                return List.of();
            } else if (isBroken) {
                // What came before was a draft or an example.
                found.clear();
            }
            value.filter(each -> fits(each, type)).ifPresent(found::add);
            at = Math.max(end, at + 1);
        }
        return List.copyOf(found);
    }

    /** Just past the bracket that closes the one here, or -1. */
    private static int endOfBrackets(String text, int start) {
        int depth = 0;
        boolean inString = false;
        boolean escaped = false;
        for (int i = start; i < text.length(); i++) {
            char c = text.charAt(i);
            if (inString) {
                inString = escaped || c != '"';
                escaped = !escaped && c == '\\';
            } else if (c == '"') {
                inString = true;
            } else if (c == '{' || c == '[') {
                depth++;
            } else if ((c == '}' || c == ']') && --depth == 0) {
                return i + 1;
            }
        }
        return -1;
    }

    private static boolean fits(Json value, Json type) {
        if (type.equals(Json.of("object"))) {
            return value instanceof JsonObject;
        }
        return !type.equals(Json.of("array")) || value instanceof JsonArray;
    }
}
