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
import java.util.stream.Stream;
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
        if (plan.lacksState() && !dropsAny) {
            return "--drop-state";
        }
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
        String advice;
        try {
            advice = advice(builder.plan());
        } catch (RuntimeException unreadable) {
            // The refusal matters more than why the journal cannot be read again.
            advice = allowing("");
        }
        return new BadInput(refusal.getMessage() + ". " + advice);
    }

    /** For a plan that is refused. A {@code was} or an option that names nothing is no error, since it may stay after a deploy. */
    String advice(LoadPlan plan) {
        if (plan.lacksState()) {
            return "To carry on with the open work, import what log --checkpoint prints. " + allowing("--drop-state");
        }
        Set<String> changed = plan.changes().stream()
                .filter(change -> change.action() != LoadPlan.Action.UNCHANGED)
                .flatMap(change -> Stream.concat(Stream.of(change.id().id()), Stream.ofNullable(change.was())))
                .collect(Collectors.toSet());
        return Stream.concat(
                                plan.unmatched().stream(),
                                dropped.stream()
                                        .filter(id -> !changed.contains(id))
                                        .map(id -> option("--drop-state-of", id)
                                                + " names no knot or bind that this load changes"))
                        .map(hint -> hint.replaceAll("\\p{Cc}", " ") + ". ")
                        .collect(Collectors.joining())
                + "If a knot, slot or bind was renamed, give it `was: OLD`. " + allowing(lackingFor(plan));
    }

    private static String allowing(String options) {
        return "To allow the loss, add "
                + (options.isEmpty() ? "--drop-state-of for each of those, or --drop-state" : options);
    }

    /** As a POSIX shell takes it. */
    static String option(String name, String id) {
        return name + " " + (id.matches("[\\w.:/@-]+") ? id : "'" + id.replace("'", "'\\''") + "'");
    }
}
