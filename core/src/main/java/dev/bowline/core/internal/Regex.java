package dev.bowline.core.internal;

import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's regular expression, matched by RE2/J in time that is linear in the text. RE2/J has no bound on what it compiles,
 * so each pattern is measured first. Thread-safe.
 */
public final class Regex {
    /** Of the source, and of the matcher, in which each counted repetition is written out. */
    private static final int SIZE_MAX = 5000;

    private static final int NESTING_MAX = 100;

    private static final String ESCAPE = "\\\\u(?<high>[dD][89abAB]\\p{XDigit}{2})\\\\u(?<low>\\p{XDigit}{4})"
            + "|\\\\u(?<unit>\\p{XDigit}{4})|\\\\[ux]\\{0*(?<point>\\p{XDigit}{1,6})}|\\\\[pP]\\{[^}]*}|\\\\.";
    private static final Pattern IN_CLASS = Pattern.compile("(?s)\\[:\\^?[a-z]+:]|" + ESCAPE + "|.");
    private static final Pattern OUTSIDE_CLASS = Pattern.compile("(?s)\\\\Q.*?(?:\\\\E|\\z)|" + ESCAPE
            + "|\\[\\^?]?|\\(\\?<?[=!]|\\(\\?[a-zA-Z-]*[:)]|\\{(?<least>\\d{1,9})(?:,(?<most>\\d{0,9}))?}|.");

    /** RE2/J never ends its search for the other cases of these, the old Cyrillic small letters. */
    private static final int UNFOLDABLE_FIRST = 0x1c80;

    private static final int UNFOLDABLE_LAST = 0x1c88;

    private final com.google.re2j.Pattern pattern;
    private final int sourceLength;
    private final long widening;

    private Regex(String source, boolean isEcmaScript) {
        Scan scan = new Scan(isEcmaScript);
        try {
            this.pattern = com.google.re2j.Pattern.compile(scan.translate(source));
        } catch (PatternSyntaxException e) {
            String hint = e.getDescription().contains("repeat count") ? "; a count may be 1000 at most" : "";
            throw new IllegalArgumentException(e.getDescription() + ": `" + e.getPattern() + "`" + hint, e);
        }
        this.sourceLength = source.length();
        this.widening = scan.widening;
    }

    /** In RE2's syntax, as CEL has it. Throws {@link IllegalArgumentException} with the cause. */
    public static Regex of(String source) {
        return new Regex(source, false);
    }

    /** In ECMAScript's syntax, as JSON Schema has it, but for lookaround and backreferences. Throws as {@link #of} does. */
    public static Regex ofEcmaScript(String source) {
        return new Regex(source, true);
    }

    public boolean isFoundIn(String text) {
        return pattern.matcher(text).find();
    }

    public int size() {
        return pattern.programSize();
    }

    /** About the most states that a search of this text can visit. */
    public long cost(String text) {
        long length = text.length() + 1L;
        return length * Math.min(size(), sourceLength + widening * length);
    }

    /** One pass over a pattern, which measures it and respells what RE2 spells otherwise. */
    private static final class Scan {
        private final Deque<Long> groupStarts = new ArrayDeque<>();
        private boolean dotSkipsReturns;
        private boolean ignoresCase;
        private boolean inClass;
        private long size;

        /** The size of what a repetition would repeat. */
        private long last;

        /** How many more states a search can be in with each character, through counted repetitions. */
        private long widening;

        Scan(boolean isEcmaScript) {
            dotSkipsReturns = isEcmaScript;
        }

        String translate(String source) {
            refuseIf(source.length() > SIZE_MAX, "a pattern may have " + SIZE_MAX + " characters at most");
            StringBuilder translated = new StringBuilder();
            int previous = 0;
            int beforePrevious = 0;
            for (int at = 0; at < source.length(); ) {
                Matcher token =
                        (inClass ? IN_CLASS : OUTSIDE_CLASS).matcher(source).region(at, source.length());
                refuseIf(!token.lookingAt(), "the pattern cannot be read");
                at = token.end();
                int escaped = escapedCharacter(token);
                int rangeStart = inClass && previous == '-' ? beforePrevious : Integer.MAX_VALUE;
                for (int character : escaped < 0 ? token.group().codePoints().toArray() : new int[] {escaped}) {
                    refuseIf(
                            ignoresCase
                                    && character >= UNFOLDABLE_FIRST
                                    && Math.min(rangeStart, character) <= UNFOLDABLE_LAST,
                            "case cannot be ignored for U+1C80 to U+1C88");
                    beforePrevious = previous;
                    previous = character;
                }
                translated.append(escaped < 0 ? respell(token.group()) : "\\x{" + Integer.toHexString(escaped) + "}");
                if (inClass) {
                    inClass = !token.group().equals("]");
                } else {
                    measure(token);
                }
            }
            return translated.toString();
        }

        /** The character that the token gives by its number, or -1. */
        private static int escapedCharacter(Matcher token) {
            if (token.group("high") != null) {
                return Character.toCodePoint((char) Integer.parseInt(token.group("high"), 16), (char)
                        Integer.parseInt(token.group("low"), 16));
            }
            String digits = token.group("unit") != null ? token.group("unit") : token.group("point");
            return digits == null ? -1 : Integer.parseInt(digits, 16);
        }

        private String respell(String token) {
            return token.equals(".") && dotSkipsReturns && !inClass
                    ? "[^\\n\\r\\x{2028}\\x{2029}]"
                    : token.replaceFirst("^(\\\\[pP]\\{)(?:Is|Script=|sc=|General_Category=|gc=)", "$1");
        }

        private void measure(Matcher token) {
            String text = token.group();
            refuseIf(
                    text.matches("\\(\\?<?[=!]"), "lookaround, as in `" + text + "`, cannot be matched in linear time");
            refuseIf(
                    text.matches("\\\\[1-9k]"),
                    "a backreference, as in `" + text + "`, cannot be matched in linear time");
            if (text.startsWith("(")) {
                ignoresCase |= text.contains("i");
                dotSkipsReturns &= !text.contains("s");
                if (!text.endsWith(")")) {
                    groupStarts.push(size);
                    size += text.endsWith(":") ? 1 : 2;
                }
            } else if (text.equals(")") && !groupStarts.isEmpty()) {
                last = size - groupStarts.pop();
            } else if (token.group("least") != null) {
                long least = Long.parseLong(token.group("least"));
                String most = token.group("most");
                long optional = most == null || most.isEmpty() ? 0 : Math.max(0, Long.parseLong(most) - least);
                widening += last == 1 ? 2 : SIZE_MAX;
                grow(Math.max(0, last * (least + optional - 1)) + optional);
            } else if (text.matches("[*+?]")) {
                grow(1);
            } else if (!text.equals("\\Q\\E")) {
                inClass = text.startsWith("[");
                size += text.startsWith("\\Q") ? text.length() : 1;
                last = 1;
            }
            refuseIf(groupStarts.size() > NESTING_MAX, "a pattern's groups may nest " + NESTING_MAX + " deep at most");
            refuseIf(
                    size > SIZE_MAX,
                    "with its repetitions written out, a pattern may have " + SIZE_MAX + " parts at most");
        }

        private void grow(long parts) {
            size += parts;
            last += parts;
        }

        private static void refuseIf(boolean isWrong, String cause) {
            if (isWrong) {
                throw new IllegalArgumentException(cause);
            }
        }
    }
}
