package dev.bowline.membrane.internal.schema;

import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.path.NodePath;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.json.Json;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One check of one value, which counts its work. Alternatives that refer to each other can cost a power of the value's depth,
 * so a check may take only so many steps for each byte.
 */
// The validator's own name for a violation.
@SuppressWarnings("JavaLangClash")
final class Validation extends ExecutionContext {
    private static final long STEPS_FREE = 2_000_000;
    private static final long STEPS_A_BYTE = 8;

    /** Of schemas that apply within each other. Each takes a few frames of the stack. */
    private static final int NESTING_MAX = 600;

    private static final int ERRORS_SHOWN = 5;

    /** Ends the check early: with a cause, or because enough violations are known. */
    private static final class Stop extends RuntimeException {
        Stop(String cause) {
            super(cause, null, false, false);
        }
    }

    private final Schema schema;
    private final Json value;

    /** Those of the value as a whole. While an alternative is tried, {@link #getErrors} is another list. */
    private final List<Error> violations = getErrors();

    private long stepsLeft;

    /** The place in the value of the keyword under way, and that of the last keyword to finish within it. */
    private @Nullable NodePath current;

    private @Nullable NodePath finished;

    Validation(Schema schema, Json value) {
        super(schema.createExecutionContext().getExecutionConfig());
        this.schema = schema;
        this.value = value;
        this.stepsLeft = STEPS_FREE + STEPS_A_BYTE * value.weight();
    }

    Optional<String> run(String name) {
        try {
            requireShallow(value.depth());
            schema.validate(this, Nodes.of(value));
        } catch (Stop stop) {
            if (violations.isEmpty()) {
                return Optional.of(name + " cannot be checked against its schema: " + stop.getMessage());
            }
        }
        return violations.stream()
                .limit(ERRORS_SHOWN)
                .map(error -> Reasons.of(name + error.getInstanceLocation() + ": " + error.getMessage()))
                .reduce((first, next) -> first + "; " + next);
    }

    /**
     * Runs one keyword. For {@code unevaluatedProperties} and {@code unevaluatedItems} the validator keeps notes on each place,
     * and would keep and search them to the end. They are dropped here as soon as the place is left.
     */
    void at(NodePath place, Runnable keyword) {
        NodePath outer = current;
        if (!isFinished(outer)) {
            dropNotesUnless(place);
        }
        current = place;
        finished = null;
        keyword.run();
        dropNotesUnless(place);
        current = outer;
        finished = place;
        if (!getErrors().isEmpty() && !getAnnotations().asMap().isEmpty()) {
            spend(getAnnotations().asMap().getOrDefault(place, List.of()).size() / 4);
        }
    }

    private void dropNotesUnless(NodePath place) {
        if (finished != null && !isFinished(place) && !getAnnotations().asMap().isEmpty()) {
            getAnnotations().asMap().remove(finished);
        }
    }

    // While a place is being checked, it is always the same object.
    @SuppressWarnings("ReferenceEquality")
    private boolean isFinished(@Nullable NodePath place) {
        return finished == place;
    }

    void spend(long steps) {
        stepsLeft -= steps;
        if (stepsLeft < 0) {
            throw new Stop("that takes more than " + (STEPS_FREE + STEPS_A_BYTE * value.weight()) + " steps");
        }
        requireShallow(getEvaluationSchema().size());
        if (violations.size() >= ERRORS_SHOWN) {
            throw new Stop("enough is known");
        }
        List<Error> errors = getErrors();
        if (errors.size() > ERRORS_SHOWN) {
            errors.subList(ERRORS_SHOWN, errors.size()).clear();
        }
    }

    private static void requireShallow(int nesting) {
        if (nesting > NESTING_MAX) {
            throw new Stop("that nests more than " + NESTING_MAX + " deep");
        }
    }

    @Override
    public void addError(Error error) {
        super.addError(error);
        spend(1);
    }
}
