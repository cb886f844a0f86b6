package dev.bowline.app;

import static dev.bowline.app.Summary.count;

import dev.bowline.core.reading.LoadPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What {@code validate} prints of a {@link LoadPlan}: a line for each knot or bind, and under it what needs a decision. */
final class PlanText {
    private PlanText() {}

    static List<String> lines(LoadPlan plan) {
        List<String> lines = new ArrayList<>();
        for (LoadPlan.Change change : plan.changes()) {
            lines.add(heading(change));
            change.losses().forEach(loss -> lines.add("  drops state: " + loss));
            if (change.readyOnRetest() + change.dueOnRetest() > 0) {
                lines.add("  " + retest(change));
            }
            LoadPlan.Some old = change.oldScope();
            if (old.count() > 0) {
                lines.add("  the old scope stays in " + count(old.count(), "open request") + " ("
                        + String.join(", ", old.examples())
                        + (old.count() > old.examples().size() ? ", …)" : ")"));
            }
        }
        return lines.stream().map(line -> line.replaceAll("\\p{Cc}", " ")).toList();
    }

    private static String heading(LoadPlan.Change change) {
        String action = change.was() == null
                ? " is " + change.action().name().toLowerCase(Locale.ROOT)
                : " was " + change.was();
        String kept = change.kept().entrySet().stream()
                .map(sort -> count(sort.getValue(), sort.getKey().replaceFirst("s$", "")))
                .collect(Collectors.joining(", "));
        return change.id() + action + (kept.isEmpty() ? "" : ", and keeps " + kept);
    }

    private static String retest(LoadPlan.Change change) {
        List<String> effects = new ArrayList<>();
        if (change.readyOnRetest() > 0) {
            effects.add("make " + count(change.readyOnRetest(), "clew") + " ready");
        }
        if (change.dueOnRetest() > 0) {
            effects.add("make " + count(change.dueOnRetest(), "clew") + " expire at once");
        }
        return ChangeOptions.option("--retest", change.id().id()) + " would " + String.join(", and ", effects);
    }
}
