package dev.bowline.core.internal.knot;

import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How a slot of a deterministic knot takes in a value. A slot holds a {@link Json} value, or a {@link Trail} of them. */
public enum Reducer {
    LATEST("latest", "overwrite") {
        @Override
        public boolean takesDeltas() {
            return true;
        }

        @Override
        Object empty() {
            return JsonNull.NULL;
        }

        @Override
        Object reduce(Object held, Json value, Rule rule) {
            return value;
        }
    },

    APPEND("append") {
        @Override
        public boolean takesDeltas() {
            return true;
        }

        @Override
        public boolean keepsMany() {
            return true;
        }

        @Override
        Object empty() {
            return Trail.EMPTY;
        }

        @Override
        Object reduce(Object held, Json value, Rule rule) {
            return ((Trail) held).plus(value, rule.keep());
        }

        @Override
        Object load(Json saved) {
            return Trail.of(saved.asArray().items());
        }
    },

    COUNT("count") {
        @Override
        Object reduce(Object held, Json value, Rule rule) {
            return JsonNumber.of(((Json) held).asLong() + 1);
        }
    },

    SUM("sum") {
        @Override
        public Optional<String> whyItNeedsAField() {
            return Optional.of("a sum needs the \"field\" to add up");
        }

        @Override
        Object reduce(Object held, Json value, Rule rule) {
            if (value instanceof JsonNumber number && isAddend(number)) {
                return JsonNumber.of(((Json) held).asDecimal().add(number.asDecimal()));
            }
            String what = value instanceof JsonNumber
                    ? "a number with over " + ADDEND_DIGITS_MAX + " digits on one side of its point"
                    : value.isNull() ? "missing" : value.describe();
            String addend = rule.value() == null ? rule.field() : "`" + rule.value() + "`";
            throw new ExpressionException("the slot " + rule.slot() + " sums " + addend + ", which is " + what);
        }

        private boolean isAddend(JsonNumber number) {
            BigDecimal value = number.asDecimal();
            return value.scale() <= ADDEND_DIGITS_MAX && value.precision() - value.scale() <= ADDEND_DIGITS_MAX;
        }
    };

    /** Each by every word that a programme may use for it. The first is the default. */
    public static final Map<String, Reducer> BY_WORD = byWord();

    /** Any number of such addends has an exact sum that is a {@link JsonNumber}, so none can shut a later one out. */
    private static final int ADDEND_DIGITS_MAX = 400;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> words;

    Reducer(String... words) {
        this.words = List.of(words);
    }

    private static Map<String, Reducer> byWord() {
        Map<String, Reducer> table = new LinkedHashMap<>();
        Stream.of(values()).forEach(reducer -> reducer.words.forEach(word -> table.put(word, reducer)));
        return Collections.unmodifiableMap(table);
    }

    public String word() {
        return words.get(0);
    }

    /** Whether a semantic knot may use it too. */
    public boolean takesDeltas() {
        return false;
    }

    /** Whether its slot is a list, which {@code keep} may bound. */
    public boolean keepsMany() {
        return false;
    }

    /** Nothing if it can take a fact's whole data. */
    public Optional<String> whyItNeedsAField() {
        return Optional.empty();
    }

    /** What an empty slot is to an expression, and to {@link #reduce}. */
    Object empty() {
        return JsonNumber.of(0);
    }

    /** The slot after this value. JSON null empties it. */
    abstract Object reduce(Object held, Json value, Rule rule);

    /** The slot that was saved so. */
    Object load(Json saved) {
        return saved;
    }
}
