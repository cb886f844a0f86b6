package dev.bowline.core.reading;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts a reading into words. */
final class Prose {
    private Prose() {}

    static List<String> describe(Reading reading, int linesMax) {
        List<String> lines = new ArrayList<>();
        if (reading.lacksState()) {
            lines.add("the log has no checkpoint, so it lacks the definitions and the state from before offset "
                    + reading.countedFrom());
        } else if (reading.countedFrom() > 0) {
            lines.add("the counts are of what the log keeps, from offset " + reading.countedFrom());
        }
        Map<String, Integer> omitted = reading.omitted();
        add(lines, reading.clews(), Prose::clew, "half-filled knots", linesMax, omitted.getOrDefault("clews", 0));
        add(
                lines,
                reading.barriers(),
                Prose::barrier,
                "half-filled barriers",
                linesMax,
                omitted.getOrDefault("barriers", 0));
        add(
                lines,
                reading.unanswered(),
                Prose::request,
                "unanswered requests",
                linesMax,
                omitted.getOrDefault("unanswered", 0));
        add(lines, reading.timers(), Prose::timer, "running deadlines", linesMax, omitted.getOrDefault("timers", 0));
        add(lines, reading.schedules(), Prose::schedule, "schedules", linesMax, 0);
        add(
                lines,
                reading.activity().stream().filter(did -> did.replaced() > 0).toList(),
                Prose::replaced,
                "binds that lost readinesses",
                linesMax,
                0);
        add(lines, reading.failures(), Prose::failure, "failures", linesMax, omitted.getOrDefault("failures", 0));
        if (omitted.containsKey("forwarded")) {
            lines.add("facts on their way to other partitions: " + omitted.get("forwarded"));
        }
        if (omitted.containsKey("retests")) {
            lines.add("clews that are yet to be retested: " + omitted.get("retests"));
        }
        add(
                lines,
                reading.notes(),
                note -> on(note.key()) + note.text() + " (offset " + note.offset() + ")",
                "notes",
                linesMax,
                0);
        return lines;
    }

    private static <T> void add(
            List<String> lines, List<T> items, Function<T, String> line, String sort, int linesMax, int omitted) {
        // Keys and reasons are users' text: a line break or an escape in one must not pass for ours.
        items.stream().limit(linesMax).map(line).forEach(text -> lines.add(text.replaceAll("\\p{Cc}", " ")));
        int more = Math.max(0, items.size() - linesMax) + omitted;
        if (more > 0) {
            lines.add("... and " + more + " more " + sort);
        }
    }

    private static String clew(Reading.Clew clew) {
        String start = on(clew.key()) + "knot " + clew.knotId();
        if (clew.stalled()) {
            return start + " is stalled: it needs " + clew.waitsFor();
        }
        String has = clew.filled().isEmpty() ? "" : " has " + String.join(", ", clew.filled()) + " and";
        String lacks = clew.lacking().stream()
                .map(slot -> slot.name() + " (" + slot.factType() + ")")
                .collect(Collectors.joining(", "));
        return start
                + has
                + (lacks.isEmpty() ? " waits for " + clew.waitsFor() : " lacks " + lacks + ", for " + clew.waitsFor());
    }

    private static String barrier(Reading.Barrier barrier) {
        String awaits = barrier.awaits().stream()
                .map(awaited -> "knot " + awaited.knotId()
                        + (awaited.factTypes().isEmpty() ? "" : " (" + String.join(", ", awaited.factTypes()) + ")"))
                .collect(Collectors.joining(", "));
        return on(barrier.key()) + "bind " + barrier.bindId() + " has " + String.join(", ", barrier.has())
                + " and awaits " + awaits;
    }

    private static String request(Reading.Unanswered request) {
        String status = switch (request.status()) {
            case OPEN -> " is open, for " + request.asksFor();
            case UNCLAIMED -> " is unclaimed: it needs " + request.asksFor();
            case AWAITS_CALLER -> " awaits a caller's answer";
            case QUEUED -> " waits for an earlier request of its bind";
        };
        String attempts = request.attempts() > 1 ? ", attempt " + request.attempts() : "";
        return on(request.key()) + "request " + request.uid() + status + " (offset " + request.offset() + attempts
                + ")";
    }

    private static String timer(Reading.Deadline timer) {
        String when = timer.at() == null ? timer.after() + " after offset " + timer.offset() : "at " + timer.at();
        return on(timer.key()) + "knot " + timer.knotId() + " expires " + when;
    }

    private static String schedule(Reading.Schedule schedule) {
        return on(schedule.key()) + schedule.writes() + " is written at \"" + schedule.cron() + "\" in "
                + schedule.zone() + (schedule.due() == null ? "" : ", next at " + schedule.due());
    }

    private static String replaced(Reading.Activity bind) {
        return "bind " + bind.id() + " lost " + bind.replaced() + (bind.replaced() == 1 ? " readiness" : " readinesses")
                + " that a later one replaced in its barrier";
    }

    private static String failure(Reading.Failure failure) {
        return on(failure.key()) + failure.factType() + (failure.subject() == null ? "" : " " + failure.subject())
                + " (offset " + failure.offset() + (failure.unhandled() ? ", unhandled): " : "): ") + failure.reason();
    }

    private static String on(@Nullable String key) {
        return key == null ? "" : "[" + key + "] ";
    }
}
