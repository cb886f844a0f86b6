package dev.bowline.core.internal.expression;

import dev.bowline.core.internal.Decimals;
import dev.bowline.core.json.JsonNull;
import dev.cel.common.values.CelByteString;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes numbers for {@code string}, {@code join} and {@code format}, where CEL would first round them to doubles. */
final class Formatting {
    private static final Pattern CLAUSE = Pattern.compile("(?s)%(?:%|(?:\\.(\\d++))?(.))");
    private static final int PLACES_MAX = 100;

    private Formatting() {}

    /** A scalar as text. Equal numbers give the same. */
    static String text(Object value, Budget budget) {
        if (value instanceof Number) {
            BigDecimal number = Operators.decimal(value, budget);
            budget.spend(2 + Values.digits(number));
            budget.allocateText(Values.digits(number));
            return Decimals.plain(number);
        } else if (Values.isContainer(value) || value instanceof CelByteString) {
            throw EvaluationFailure.expected("a string", value);
        }
        return value.toString();
    }

    /** The template with {@code %s} for each clause that is done here. Adds what each clause is to write to {@code ready}. */
    static String prepare(String template, List<?> arguments, List<Object> ready, Budget budget) {
        return CLAUSE.matcher(template).replaceAll(clause -> {
            budget.spend(10);
            String verb = clause.group(2);
            if (verb != null && ready.size() == arguments.size()) {
                throw new EvaluationFailure("format has more clauses than values");
            } else if (verb != null) {
                Object argument = arguments.get(ready.size());
                if (argument instanceof Number && "dfe".contains(verb)) {
                    ready.add(
                            verb.equals("d")
                                    ? text(argument, budget)
                                    : rounded(argument, verb, places(clause.group(1)), budget));
                    return "%s";
                } else if (!verb.equals("s") && Values.isContainer(argument)) {
                    throw new EvaluationFailure("%" + verb + " cannot write " + Values.describe(argument));
                }
                budget.allocate(256);
                ready.add(
                        verb.equals("s")
                                ? withNumbersAsText(argument, budget)
                                : argument instanceof BigDecimal || argument instanceof JsonNull
                                        ? Values.toLibrary(argument, budget)
                                        : argument);
            }
            return Matcher.quoteReplacement(clause.group());
        });
    }

    private static int places(@Nullable String written) {
        if (written != null && (written.length() > 3 || Integer.parseInt(written) > PLACES_MAX)) {
            throw new EvaluationFailure("format takes 0 to " + PLACES_MAX + " decimal places");
        }
        return written == null ? 6 : Integer.parseInt(written);
    }

    /** A half goes to the even digit, as CEL has it. */
    private static String rounded(Object value, String verb, int places, Budget budget) {
        BigDecimal number = Operators.decimal(value, budget);
        budget.spend(places + Values.digits(number));
        budget.allocateText(places + Values.digits(number));
        if (verb.equals("f")) {
            return number.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
        }
        BigDecimal significant = Decimals.shortest(number.round(new MathContext(places + 1, RoundingMode.HALF_EVEN)));
        return String.format(Locale.ROOT, "%." + places + "e", significant);
    }

    /** A copy for {@code %s}, paid for as the text that it will be. */
    private static Object withNumbersAsText(Object value, Budget budget) {
        budget.spend(2);
        budget.allocate(128);
        if (value instanceof Optional) {
            throw EvaluationFailure.expected("a value to format", value);
        } else if (value instanceof List<?> items) {
            return items.stream().map(item -> nested(item, budget)).toList();
        } else if (value instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach(
                    (key, field) -> copy.put(key instanceof Long ? key : nested(key, budget), nested(field, budget)));
            return copy;
        }
        return value instanceof Number ? text(value, budget) : Values.toLibrary(value, budget);
    }

    private static Object nested(Object value, Budget budget) {
        Object copy = withNumbersAsText(value, budget);
        budget.allocateText(4 * Values.length(copy));
        return copy;
    }
}
