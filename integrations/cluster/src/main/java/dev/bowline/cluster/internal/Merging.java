package dev.bowline.cluster.internal;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        }
        Optional<Reply> refusal = failed.stream()
                .filter(part -> part instanceof Reply.Refused refused && !refused.machineEnded())
                .findFirst();
        if (refusal.isPresent()) {
            // To send it again would not help, whatever became of the other parts.
            boolean isWhollyAbsent =
                    parts.stream().noneMatch(part -> part instanceof Receipt || part instanceof Reply.Unknown);
            return isWhollyAbsent
                    ? refusal.get()
                    : new Reply.Refused(((Reply.Refused) refusal.get()).reason()
                            + "; its facts for other partitions may be on their logs");
        } else if (failed.size() < parts.size()) {
            return new Reply.Unknown("only " + (parts.size() - failed.size()) + " of its " + parts.size()
                    + " partitions have their part; " + new SubmissionException(failed.get(0)).getMessage());
        }
        return failed.stream()
                .filter(Reply.Unknown.class::isInstance)
                .findFirst()
                .orElse(failed.get(0));
    }

    /** The cursor of each partition within one of the whole machine; empty for a partition that is read from its start. */
    static List<String> cursors(@Nullable String after, int partitions) {
        List<String> cursors = after == null ? Collections.nCopies(partitions, "") : List.of(after.split("\\.", -1));
        if (cursors.size() != partitions) {
            throw new IllegalArgumentException("after must be the next of an earlier page of this machine");
        }
        return cursors;
    }

    /** The oldest of a page from each partition, which followed these cursors. */
    static Waiting waiting(List<Waiting> pages, List<String> after, int limit) {
        List<String> cursors = new ArrayList<>(after);
        List<Deque<Waiting.Item>> left = pages.stream()
                .<Deque<Waiting.Item>>map(page -> new ArrayDeque<>(page.items()))
                .toList();
        PriorityQueue<Integer> oldest = new PriorityQueue<>(Comparator.<Integer, Instant>comparing(
                        n -> left.get(n).element().since())
                .thenComparing(n -> n));
        IntStream.range(0, pages.size()).filter(n -> !left.get(n).isEmpty()).forEach(oldest::add);
        List<Waiting.Item> items = new ArrayList<>();
        while (items.size() < limit && !oldest.isEmpty()) {
            int n = oldest.remove();
            Waiting.Item item = left.get(n).remove();
            cursors.set(n, item.cursor());
            items.add(new Waiting.Item(
                    item.key(), item.kind(), item.id(), item.since(), String.join(".", cursors), item.detail()));
            if (!left.get(n).isEmpty()) {
                oldest.add(n);
            }
        }
        boolean hasMore = !oldest.isEmpty() || pages.stream().anyMatch(page -> page.next() != null);
        return new Waiting(List.copyOf(items), hasMore ? String.join(".", cursors) : null);
    }

    /** Each list of what waits is cut at {@code itemsMax}. */
    static Reading readings(Reading first, Reading second, int itemsMax) {
        Map<List<Object>, Reading.Activity> activity = new LinkedHashMap<>();
        both(first.activity(), second.activity())
                .forEach(did -> activity.merge(List.of(did.id(), did.knot()), did, Merging::sum));
        Map<String, Integer> omitted = new TreeMap<>(first.omitted());
        second.omitted().forEach((list, count) -> omitted.merge(list, count, Integer::sum));
        return new Reading(
                first.tuples() + second.tuples(),
                List.copyOf(activity.values()),
                cut("clews", both(first.clews(), second.clews()), itemsMax, omitted),
                cut("barriers", both(first.barriers(), second.barriers()), itemsMax, omitted),
                cut("unanswered", both(first.unanswered(), second.unanswered()), itemsMax, omitted),
                cut("timers", both(first.timers(), second.timers()), itemsMax, omitted),
                both(first.schedules(), second.schedules()),
                failures(both(first.failures(), second.failures()), itemsMax, omitted),
                both(first.notes(), second.notes()),
                Collections.unmodifiableMap(omitted),
                Math.max(first.countedFrom(), second.countedFrom()),
                first.lacksState() || second.lacksState());
    }

    /** Only those that are unhandled wait, and so only they are cut. */
    private static List<Reading.Failure> failures(
            List<Reading.Failure> all, int itemsMax, Map<String, Integer> omitted) {
        List<Reading.Failure> unhandled =
                all.stream().filter(Reading.Failure::unhandled).toList();
        Set<Reading.Failure> kept = Set.copyOf(cut("failures", unhandled, itemsMax, omitted));
        return all.stream()
                .filter(failure -> !failure.unhandled() || kept.contains(failure))
                .toList();
    }

    private static <T> List<T> cut(String name, List<T> items, int itemsMax, Map<String, Integer> omitted) {
        if (items.size() <= itemsMax) {
            return items;
        }
        omitted.merge(name, items.size() - itemsMax, Integer::sum);
        return List.copyOf(items.subList(0, itemsMax));
    }

    private static Reading.Activity sum(Reading.Activity a, Reading.Activity b) {
        return new Reading.Activity(
                a.id(),
                a.knot(),
                a.heard() + b.heard(),
                a.acted() + b.acted(),
                a.rejected() + b.rejected(),
                b.lastRejection() == null ? a.lastRejection() : b.lastRejection(),
                a.replaced() + b.replaced());
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
