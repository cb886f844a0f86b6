package dev.bowline.core.internal.definition;

import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.knot.BuiltIns;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When a knot's clew expires. It has a span or an {@code until}.
 *
 * @param restarts whether each fact sets the deadline anew, or only the first
 * @param writes the type of the fact that an expiry writes beside {@code knot.expired}
 */
public record Expiry(
        @Nullable String span,
        @Nullable Expression until,
        boolean restarts,
        @Nullable String writes) {
    /** Null if it never does. To a strategy of the host's, any key but {@code timeout} may mean something else. */
    static @Nullable Expiry parse(String strategy, Fields wind) {
        boolean isBuiltIn = List.of(BuiltIns.DETERMINISTIC, BuiltIns.SEMANTIC, BuiltIns.AGENT)
                .contains(strategy);
        String timeout = wind.textOrNull("timeout");
        String idle = isBuiltIn ? wind.textOrNull("idle") : null;
        Expression until = strategy.equals(BuiltIns.DETERMINISTIC) ? wind.expression("until") : null;
        long given = Stream.of(timeout, idle, until).filter(Objects::nonNull).count();
        if (given == 0) {
            return null;
        } else if (given > 1) {
            throw new IllegalArgumentException("a knot has one of timeout, idle and until at most");
        }
        String span = timeout == null ? idle : timeout;
        if (span != null) {
            Durations.parse(span);
        }
        return new Expiry(span, until, timeout == null, isBuiltIn ? wind.writableOrNull("expires_as") : null);
    }
}
