package dev.bowline.core.internal.definition;

import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import java.util.Optional;

/** A check on the scope that a bind makes before it acts. */
@FunctionalInterface
public interface Gate {
    /** Why the scope may not pass, if it may not. */
    Optional<String> refusal(Scope scope);

    static Gate parse(Json json) {
        Fields gate = Fields.of(json);
        Expression condition = gate.expression("if");
        if (condition != null) {
            Optional<String> refusal = Optional.of("gate `" + condition + "` does not hold");
            return scope -> condition.holds(scope.variables()) ? Optional.empty() : refusal;
        }
        String name = gate.text("scope");
        JsonNumber least = JsonNumber.of(gate.required("min_grade", Json::asDecimal));
        Optional<String> refusal = Optional.of("gate '" + name + "' needs grade " + least);
        return scope ->
                scope.entries().path(name).path("grade") instanceof JsonNumber grade && grade.compareTo(least) >= 0
                        ? Optional.empty()
                        : refusal;
    }
}
