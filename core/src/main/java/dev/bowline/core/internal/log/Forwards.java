package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one partition has sent to each other one, and has had from it. A fact is kept until its delivery is on the log. Since
 * the facts between two partitions are numbered, each is taken once and in order, however often it is sent.
 */
public final class Forwards {
    /** The source of the bookmarks that are notes of deliveries. */
    static final String NOTES = Admission.OWN + "delivered";

    private static final class Link {
        final Deque<Forward> undelivered = new ArrayDeque<>();
        long sent;
        long received;
    }

    private final Map<Integer, Link> links = new TreeMap<>();
    private final StateSize size;
    private long bytes;

    Forwards(StateSize size) {
        this.size = size;
    }

    /** How many facts this log has forwarded to that partition. */
    public long sent(int to) {
        return links.containsKey(to) ? link(to).sent : 0;
    }

    /** How many of those it knows to be on that partition's log. */
    public long delivered(int to) {
        return links.containsKey(to) ? link(to).sent - link(to).undelivered.size() : 0;
    }

    /** How many facts of that partition are on this log. */
    public long received(int from) {
        return links.containsKey(from) ? link(from).received : 0;
    }

    /** About how much heap the undelivered facts take. */
    public long footprint() {
        return bytes;
    }

    /** How many facts from this key, or with null from any, are not yet known to be delivered. */
    public int undeliveredFrom(@Nullable String key) {
        return (int) undelivered()
                .filter(forward -> key == null || key.equals(forward.sender()))
                .count();
    }

    Stream<Forward> undelivered() {
        return links.values().stream().flatMap(link -> link.undelivered.stream());
    }

    private Link link(int partition) {
        return links.computeIfAbsent(partition, unused -> new Link());
    }

    void add(Forward forward) {
        Link link = link(forward.to());
        link.undelivered.add(forward);
        link.sent = forward.sequence();
        count(forward.footprint());
    }

    void arrived(Arrived arrived) {
        link(arrived.partition()).received = arrived.sequence();
    }

    static Bookmark noteOf(Submission.Delivery delivery) {
        return new Bookmark(NOTES, delivery.sequence(), JsonObject.of("to", delivery.to()));
    }

    void enter(Bookmark note) {
        Deque<Forward> undelivered = link((int) note.place().path("to").asLong()).undelivered;
        while (!undelivered.isEmpty() && undelivered.element().sequence() <= note.sequence()) {
            count(-undelivered.remove().footprint());
        }
    }

    private void count(long more) {
        bytes += more;
        size.add(more);
    }

    Rows cut() {
        List<Row> counts = links.entrySet().stream()
                .map(link -> Row.of("link", link.getKey(), link.getValue().sent, link.getValue().received))
                .toList();
        return Rows.concat(List.of(
                counts::forEach, Rows.of(undelivered().toList(), forward -> Row.of("forward", forward.toJson()))));
    }

    void restore(Row row) {
        if (row.tag().equals("forward")) {
            add(Forward.fromJson(row.get(1)));
        } else {
            Link link = link((int) row.number(1));
            link.sent = row.number(2);
            link.received = row.number(3);
        }
    }
}
