package dev.bowline.membrane.internal.schema;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.format.Format;
import dev.bowline.core.internal.Regex;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Bounds the cost of the validator's formats, which drafts 4 to 7 check. It matches most of them by recursion, so a format
 * whose text may be long is matched by a {@link Regex}, and any other is given only text that is short enough.
 */
final class Formats {
    /** That of an email address, the longest of them. */
    private static final int SHORT_MAX = 320;

    private static final String POINTER = "(/([^/#~]|~[01])*)*";
    private static final String CHARACTER = "(\\w|%[[:xdigit:]]{2})";
    private static final String VARIABLE = CHARACTER + "(\\.?" + CHARACTER + ")*(:[1-9]\\d{0,3}|\\*)?";

    private static final Map<String, String> PATTERNS = Map.of(
            "json-pointer",
            POINTER,
            "relative-json-pointer",
            "(0|[1-9]\\d*)(#|" + POINTER + ")",
            "uri-template",
            "([^[:cntrl:]\"'%<>^`{|}]|%[[:xdigit:]]{2}|\\{[+#./;?&=,!@|]?" + VARIABLE + "(," + VARIABLE + ")*})*",
            "style",
            "\\s*.+:\\s*[^;]+;?");

    /** These are checked in one pass. */
    private static final Set<String> LINEAR =
            Set.of("uri", "uri-reference", "iri", "iri-reference", "alpha", "alphanumeric");

    private Formats() {}

    static Format linear(Format usual) {
        String name = usual.getName();
        Regex regex = PATTERNS.containsKey(name) ? Regex.of("^(?:" + PATTERNS.get(name) + ")$") : null;
        return new Format() {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public String getMessageKey() {
                return usual.getMessageKey();
            }

            @Override
            public boolean matches(ExecutionContext validation, SchemaContext context, String text) {
                ((Validation) validation).spend(4 + text.length() / 2);
                if (regex != null) {
                    return regex.isFoundIn(text);
                } else if (name.equals("regex")) {
                    return isPattern(text);
                }
                return (LINEAR.contains(name) || text.length() <= SHORT_MAX)
                        && usual.matches(validation, context, text);
            }
        };
    }

    /** The text is only read, and never run, so it may have lookaround. To read it is quadratic, hence the bound. */
    private static boolean isPattern(String text) {
        try {
            return text.length() <= 1000 && Pattern.compile(text) != null;
        } catch (PatternSyntaxException e) {
            return false;
        }
    }
}
