package dev.bowline.core.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {
    private static final int COUNT = 100_000;
    private static final Variables LARGE = large();

    private static Variables large() {
        JsonObject.Builder prices = JsonObject.builder();
        IntStream.range(0, COUNT).forEach(i -> prices.put("sku" + i, i));
        return Variables.of(JsonObject.builder()
                .put("prices", prices.build())
                .put(
                        "numbers",
                        JsonArray.copyOf(IntStream.range(0, COUNT).boxed().toList()))
                .put("text", "a".repeat(1_000_000))
                .put("huge", Json.parse("1e900"))
                .build());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum(numbers.filter(n, n % 2 == 0).map(n, n * 1.5)) == 3749925000",
                "prices.all(sku, prices[sku] >= 0 && sku.startsWith('sku'))",
                "numbers.all(n, size([n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, n]) == 16)",
                "numbers.reverse().sort() == numbers && numbers.sortBy(n, -n)[0] == 99999",
                "sets.equivalent(numbers, lists.range(100000)) && size(prices.map(sku, sku).distinct()) == 100000",
                "size(numbers.map(n, [n % 300, n - n % 300]).distinct()) == 100000",
                "numbers.all(n, numbers[n] < size(numbers) && numbers.last().hasValue() && numbers.slice(n, n + 1) == [n])",
                "numbers.all(n, type(numbers) == list && type(prices) == map)"
            })
    void aPassOverALargeValueIsWithinTheLimit(String source) {
        assertThat(Expression.compile(source).holds(LARGE)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            numbers.all(a, !(-1 in numbers));                     10000000 steps
            numbers.all(a, numbers.all(b, true)) || true;         10000000 steps
            numbers.all(a, [numbers] == [numbers]);               10000000 steps
            numbers.all(a, text == text);                         10000000 steps
            numbers.all(a, huge % 7 >= 0);                        10000000 steps
            text.matches('a{1000}b');                             10000000 steps
            text.contains(text.substring(500000) + 'b');          10000000 steps
            numbers.map(n, prices);                               10000000 steps
            numbers.all(n, size(numbers.sort()) > 0);             10000000 steps
            size(numbers.map(n, text).sort()) > 0;                10000000 steps
            size(numbers.map(n, numbers).distinct()) > 0;         10000000 steps
            numbers.all(n, sets.contains(numbers, [n]));          10000000 steps
            numbers.all(n, size(numbers.reverse()) > 0);          10000000 steps
            numbers.all(n, math.greatest(numbers) > 0);           10000000 steps
            numbers.all(n, math.sqrt(huge + n) > 0);              10000000 steps
            size(lists.range(2000000000)) > 0;                    48 MiB
            size(lists.range(9223372036854775807)) > 0;           48 MiB
            size(numbers.map(n, numbers).flatten()) > 0;          48 MiB
            size(numbers.map(n, numbers.slice(0, 100))) > 0;      48 MiB
            size(numbers.map(n, text + 'a')) > 0;                 48 MiB
            size(numbers.map(n, numbers + numbers)) > 0;          48 MiB
            size(numbers.map(n, 'x').join(text)) > 0;             48 MiB
            size(text.replace('a', text)) > 0;                    48 MiB
            size(text.split('')) > 0;                             48 MiB
            size('%s'.format([numbers.map(n, numbers)])) > 0;     48 MiB
            """)
    void anythingCostlierFailsByName(String source, String limit) {
        assertThatThrownBy(() -> Expression.compile(source).holds(LARGE))
                .isInstanceOf(ExpressionException.class)
                .hasMessageContainingAll(source, limit);
    }

    @Test
    void itemsThatShareAHashPayForEachComparison() {
        String colliding = "['']" + ".map(s, [s + 'Aa', s + 'BB']).flatten()".repeat(13);

        assertThatThrownBy(() ->
                        Expression.compile(colliding + ".distinct() == []").holds(LARGE))
                .hasMessageContaining("steps");
    }

    @Test
    void anEmptySlotDoesNotHideASpentBudget() {
        assertThatThrownBy(() -> Expression.compile("absent == null && text.matches('a{1000}b')")
                        .holds(LARGE))
                .hasMessageContaining("steps");
    }
}
