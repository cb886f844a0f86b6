package dev.bowline.app;

import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.MachineException;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.files.BadInput;
import dev.bowline.membrane.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The options that say what the load of a changed programme may drop, and what it retests. */
final class ChangeOptions {
    @Option(
            names = "--drop-state-of",
            paramLabel = "ID",
            description = "Let a changed programme drop what it cannot keep of this knot's or bind's state. Repeats.")
    private List<String> dropped = new ArrayList<>();

    @Option(names = "--drop-state", description = "The same for every knot and bind.")
    private boolean dropsAny;

    @Option(
            names = "--retest",
            paramLabel = "ID",
            description = "At this load, test this knot's clews and compute their `until` again. Repeats.")
    private List<String> retested = new ArrayList<>();

    boolean namesAnId() {
        return !dropped.isEmpty() || !retested.isEmpty();
    }

    boolean isGiven() {
        return dropsAny || namesAnId();
    }

    void apply(MachineBuilder builder) {
        dropped.forEach(builder::allowDroppingStateOf);
        retested.forEach(builder::retest);
        if (dropsAny) {
            builder.allowDroppingState();
        }
    }

    /** The options that the plan needs beyond these; empty if it would be loaded. */
    String lackingFor(LoadPlan plan) {
        Set<String> allowed = Set.copyOf(dropped);
        return plan.changes().stream()
                .filter(change -> !dropsAny && !change.isAllowedBy(allowed))
                .map(change -> option("--drop-state-of", change.id().id()))
                .distinct()
                .collect(Collectors.joining(" "));
    }

    /** The problem itself, unless it is this builder's refusal to drop state: that gets the options that would allow it. */
    RuntimeException withAdvice(RuntimeException problem, MachineBuilder builder) {
        if (!(Stages.causeOf(problem) instanceof MachineException refusal)
                || refusal.problem() != MachineException.Problem.WOULD_DROP_STATE) {
            return problem;
        }
        String lacking;
        try {
            lacking = lackingFor(builder.plan());
        } catch (RuntimeException unreadable) {
            // The refusal matters more than why the journal cannot be read again.
            lacking = "";
        }
        return new BadInput(refusal.getMessage() + ". " + advice(lacking.isEmpty() ? "--drop-state-of ID" : lacking));
    }

    static String advice(String options) {
        return "If a knot, slot or bind was renamed, give it `was: OLD`. To allow the loss, add " + options;
    }

    /** As a POSIX shell takes it. */
    static String option(String name, String id) {
        return name + " " + (id.matches("[\\w.:/@-]+") ? id : "'" + id.replace("'", "'\\''") + "'");
    }
}
