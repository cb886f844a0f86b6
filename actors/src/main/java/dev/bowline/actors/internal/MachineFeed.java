package dev.bowline.actors.internal;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;

/** A {@link Feed} into all of a machine's logs. Each is sent the emissions on its own keys, and has a bookmark of its own. */
final class MachineFeed implements Feed {
    private final Machine machine;
    private final String name;
    private final List<LogFeed> logs;
    private CompletableFuture<Done> sending = CompletableFuture.completedFuture(Done.done());

    private MachineFeed(Machine machine, String name, List<LogFeed> logs) {
        this.machine = machine;
        this.name = name;
        this.logs = logs;
    }

    /** The first log settles where a new feed starts, so that a second try or a second process cannot start the others elsewhere. */
    static CompletionStage<Feed> open(Machine machine, String name, String identity, long start) {
        if (start < 0
                || Stream.of(name, identity)
                        .anyMatch(text -> Admission.problemWithId(text).isPresent())) {
            throw new IllegalArgumentException("a feed needs a name and an identity of 1 to " + Admission.ID_LENGTH_MAX
                    + " characters, and a start that is not negative");
        }
        List<Machine> logs = machine.partitions();
        return LogFeed.open(logs.get(0), name, identity, start).thenCompose(first -> {
            List<CompletableFuture<LogFeed>> all = Stream.concat(
                            Stream.of(CompletableFuture.completedFuture(first)),
                            logs.stream().skip(1).map(log -> LogFeed.open(log, name, identity, first.position())))
                    .toList();
            return CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
                    .thenApply(opened -> new MachineFeed(
                            machine,
                            name,
                            all.stream().map(CompletableFuture::join).toList()));
        });
    }

    @Override
    public long position() {
        return logs.stream().mapToLong(LogFeed::position).min().orElseThrow();
    }

    @Override
    public synchronized CompletionStage<Done> send(List<Item> items, long next, Instant upTo, Refusals refusals) {
        if (!sending.isDone()) {
            throw new IllegalStateException("a feed takes one send at a time");
        }
        List<List<Item>> parts = split(inOrder(items, next));
        CompletableFuture<Done> sent = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(logs.size());
        sending = sent;
        if (logs.size() > 1) {
            // The logs that have their parts hear no more of the feed while another's is waiting.
            Cancellable attending = machine.attendFeeds(name);
            CompletionStage<Done> unused = sent.whenComplete((done, problem) -> attending.cancel());
        }
        for (int i = 0; i < logs.size(); i++) {
            logs.get(i).send(parts.get(i), next, upTo, refusals, sent, () -> {
                if (left.decrementAndGet() == 0) {
                    sent.complete(Done.done());
                }
            });
        }
        return sent;
    }

    /** An item cannot have been taken after one that follows it, so one wrong clock ends no deadline that the rest would meet. */
    private static List<Item> inOrder(List<Item> items, long next) {
        Item[] ordered = items.toArray(Item[]::new);
        long after = next;
        Instant later = Instant.MAX;
        for (int i = ordered.length - 1; i >= 0; i--) {
            Item item = ordered[i];
            if (item.position() >= after || item.position() < 0) {
                throw new IllegalArgumentException(
                        "a feed's positions must rise from 0, but " + item.position() + " comes before " + after);
            } else if (item.time().isAfter(later)) {
                ordered[i] = new Item(item.position(), later, item.emissions(), item.trace());
            }
            after = item.position();
            later = ordered[i].time();
        }
        return List.of(ordered);
    }

    private List<List<Item>> split(List<Item> items) {
        if (logs.size() == 1) {
            return List.of(items);
        }
        List<List<Item>> parts =
                Stream.<List<Item>>generate(ArrayList::new).limit(logs.size()).toList();
        for (Item item : items) {
            // One that no log would take stays whole, to be refused once.
            boolean isBad =
                    item.emissions().size() > 1 && logs.get(0).problemWith(item).isPresent();
            item.emissions().stream()
                    .collect(Collectors.groupingBy(
                            emission -> isBad ? 0 : Partition.indexOf(emission.key(), logs.size())))
                    .forEach((log, own) ->
                            parts.get(log).add(new Item(item.position(), item.time(), own, item.trace())));
        }
        return parts;
    }
}
