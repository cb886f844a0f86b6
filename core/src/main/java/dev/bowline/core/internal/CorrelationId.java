package dev.bowline.core.internal;

import dev.bowline.core.Fact;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What joins a request or timer to its answer: the key and the uid. */
public record CorrelationId(@Nullable String key, String uid) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    public static CorrelationId in(@Nullable String key, Fact fact) {
        return new CorrelationId(key, String.valueOf(fact.data().text("uid")));
    }

    /** The number that ends a uid after this mark; nothing if another implementation made the uid otherwise. */
    public static OptionalLong numberIn(String uid, char mark) {
        String digits = uid.substring(uid.lastIndexOf(mark) + 1);
        return NUMBER.matcher(digits).matches() ? OptionalLong.of(Long.parseLong(digits)) : OptionalLong.empty();
    }
}
