package dev.bowline.cluster.internal;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.reading.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes one answer of those of several partitions. */
final class Merging {
    private Merging() {}

    /** The replies to the parts of one submission. The receipt has the offset of the first emission, in its partition. */
    static Reply replies(List<Reply> parts) {
        List<Reply> failed =
                parts.stream().filter(part -> !(part instanceof Receipt)).toList();
        if (failed.isEmpty()) {
            return new Receipt(
                    ((Receipt) parts.get(0)).firstOffset(),
                    parts.stream().mapToInt(part -> ((Receipt) part).count()).sum());
        } else if (failed.size() < parts.size()) {
            return new Reply.Unknown("only " + (parts.size() - failed.size()) + " of its " + parts.size()
                    + " partitions have their part; " + new SubmissionException(failed.get(0)).getMessage());
        }
        return failed.stream()
                .filter(Reply.Unknown.class::isInstance)
                .findFirst()
                .orElse(failed.get(0));
    }

    static Reading readings(Reading first, Reading second) {
        Map<List<Object>, Reading.Activity> activity = new LinkedHashMap<>();
        both(first.activity(), second.activity())
                .forEach(did -> activity.merge(List.of(did.id(), did.knot()), did, Merging::sum));
        return new Reading(
                first.tuples() + second.tuples(),
                List.copyOf(activity.values()),
                both(first.clews(), second.clews()),
                both(first.barriers(), second.barriers()),
                both(first.unanswered(), second.unanswered()),
                both(first.timers(), second.timers()),
                both(first.failures(), second.failures()),
                both(first.notes(), second.notes()));
    }

    private static Reading.Activity sum(Reading.Activity a, Reading.Activity b) {
        return new Reading.Activity(
                a.id(),
                a.knot(),
                a.heard() + b.heard(),
                a.acted() + b.acted(),
                a.rejected() + b.rejected(),
                b.lastRejection() == null ? a.lastRejection() : b.lastRejection());
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
