package dev.bowline.actors;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Settings;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.membrane.internal.Schemas;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Says why facts from outside would be refused, before any of them is submitted. Thread-safe. */
public final class FactCheck {
    private final Admission admission;

    /** Bad settings are a {@link com.typesafe.config.ConfigException}. */
    public FactCheck(Config settings) {
        admission = new Admission(Settings.of(settings).limits(), Strategies.standard(), fact -> Optional.empty());
    }

    /** Why they are too large to be one submission, if they are. */
    public Optional<String> excess(List<Emission> facts) {
        return admission.limits().exceededBy(facts);
    }

    /** Why the machine would refuse this submission, if it would. */
    public Optional<String> refusal(@Nullable String id, List<Emission> facts) {
        return admission.problemWith(new Submission.Emissions(facts, id, null));
    }

    /** Why the declared inputs do not take this fact, if there are any. With {@code orEnds}, they take their ends too. */
    public static Optional<String> mismatch(Fact fact, List<Programme.Input> inputs, boolean orEnds) {
        boolean isDeclared = inputs.isEmpty();
        for (Programme.Input input : inputs) {
            boolean writes = input.writes().equals(fact.type());
            Optional<String> violation = input.schema()
                    .filter(schema -> writes)
                    .flatMap(schema -> Schemas.violation(schema, "data", fact.data()));
            if (violation.isPresent()) {
                return violation;
            }
            isDeclared |= writes
                    || (orEnds && input.ends().filter(fact.type()::equals).isPresent());
        }
        if (isDeclared) {
            return Optional.empty();
        }
        Set<String> declared = new TreeSet<>();
        for (Programme.Input input : inputs) {
            declared.add(input.writes());
            input.ends().filter(type -> orEnds).ifPresent(declared::add);
        }
        return Optional.of("no input of the programme writes " + fact.type() + "; they write " + declared);
    }
}
