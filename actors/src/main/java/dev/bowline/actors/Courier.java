package dev.bowline.actors;

import dev.bowline.actors.internal.Ingress;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.membrane.Stages;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers a partition's forwarded facts once they are durable. It has one batch under way to each other partition, so one that
 * is away holds up only what is meant for it. Only the machine actor's thread calls it.
 */
final class Courier {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

    private static final class Route {
        final Deque<Forward> undelivered = new ArrayDeque<>();

        @Nullable
        CompletableFuture<Integer> underWay;
    }

    /** Someone who waits for what was forwarded from a key, or with null from any, before this offset. */
    private record Waiter(@Nullable String sender, Operation.Forwarded answer, Internal.Invocation<?> asked) {}

    private final Setup setup;
    private final Consumer<Submission> inbox;
    private final Executor machineThread;
    private final Map<Integer, Route> routes = new TreeMap<>();
    private final List<Waiter> waiters = new ArrayList<>();

    /** The offsets of what is undelivered: of all, and of each sender's. */
    private final TreeSet<Long> offsets = new TreeSet<>();

    private final Map<@Nullable String, TreeSet<Long>> offsetsBySender = new HashMap<>();

    /** By offset, the crossings of each forward that no later one has equalled. */
    private final TreeMap<Long, Integer> peaks = new TreeMap<>();

    private @Nullable String defect;
    private boolean stopped;

    /** {@code inbox} takes the records of deliveries. */
    Courier(Setup setup, Consumer<Submission> inbox, Executor machineThread) {
        this.setup = setup;
        this.inbox = inbox;
        this.machineThread = machineThread;
    }

    /** The log has started at this offset. What it forwarded before then may have had any number of crossings. */
    void startedAt(long nextOffset) {
        notePeak(nextOffset - 1, Integer.MAX_VALUE);
    }

    void take(List<Change> changes) {
        int before = offsets.size();
        for (Change change : changes) {
            if (change instanceof Change.Forwarded forwarded) {
                Forward forward = forwarded.forward();
                routes.computeIfAbsent(forward.to(), unused -> new Route())
                        .undelivered
                        .add(forward);
                offsets.add(forward.offset());
                offsetsBySender
                        .computeIfAbsent(forward.sender(), unused -> new TreeSet<>())
                        .add(forward.offset());
                notePeak(forward.offset(), forward.lineage().crossings());
            }
        }
        if (offsets.size() > before) {
            routes.forEach(this::send);
            setup.meters().undelivered(offsets.size());
        }
    }

    private void notePeak(long offset, int crossings) {
        while (!peaks.isEmpty() && peaks.lastEntry().getValue() <= crossings) {
            peaks.pollLastEntry();
        }
        peaks.put(offset, crossings);
    }

    private void send(int to, Route route) {
        if (route.underWay != null || route.undelivered.isEmpty() || stopped) {
            return;
        }
        // A partition that comes back gets a batch from every other at once.
        long bytesMax = Ingress.BATCH_BYTES_MAX / setup.partition().count();
        List<Forward> batch = new ArrayList<>();
        long bytes = 0;
        for (Iterator<Forward> next = route.undelivered.iterator();
                next.hasNext() && batch.size() < Ingress.BATCH_SUBMISSIONS_MAX && bytes < bytesMax; ) {
            Forward forward = next.next();
            batch.add(forward);
            bytes += forward.fact().payload().weight();
        }
        Operation.Deliver facts = new Operation.Deliver(
                setup.partition().index(), route.undelivered.getLast().sequence(), batch);
        CompletableFuture<Integer> delivery =
                setup.membership().orElseThrow().peers().deliver(to, facts);
        route.underWay = delivery;
        CompletionStage<Integer> unused = delivery.whenComplete((taken, problem) -> machineThread.execute(() -> {
            if (problem == null) {
                delivered(to, route, batch.subList(0, taken));
            } else if (Stages.causeOf(problem) instanceof IllegalArgumentException mismatch) {
                refused(to, mismatch);
            }
        }));
    }

    private void delivered(int to, Route route, List<Forward> taken) {
        for (Forward forward : taken) {
            route.undelivered.remove();
            offsets.remove(forward.offset());
            offsetsBySender.computeIfPresent(
                    forward.sender(), (sender, own) -> own.remove(forward.offset()) && own.isEmpty() ? null : own);
        }
        inbox.accept(new Submission.Delivery(to, taken.get(taken.size() - 1).sequence()));
        route.underWay = null;
        send(to, route);
        setup.meters().undelivered(offsets.size());
        waiters.removeIf(this::answer);
    }

    /**
     * The route stays busy, so nothing more is sent on it. If another writer has taken this log over, the other partition is
     * rightly ahead of what is known here, and this writer will soon be stopped.
     */
    private void refused(int to, IllegalArgumentException mismatch) {
        CompletionStage<Boolean> superseded = CompletableFuture.supplyAsync(this::isSuperseded, setup.reading());
        superseded.whenComplete((byAnother, problem) -> machineThread.execute(() -> {
            if (problem != null || !byAnother) {
                broken(to, mismatch);
            }
        }));
    }

    /** It blocks. */
    private boolean isSuperseded() {
        long last = setup.journal().source().highest();
        return !setup.epoch().wrote(setup.journal().stampAt(last));
    }

    private void broken(int to, IllegalArgumentException mismatch) {
        defect = "partition " + to + " refuses the facts that " + setup.id() + " forwards: " + mismatch.getMessage()
                + ". The two logs are not from one moment; restore the whole machine from one backup";
        LOG.error("machine {}: {}", setup.id(), defect);
        waiters.removeIf(this::answer);
    }

    /** Call it once all that was submitted before is durable, and the log ends at this offset. */
    void await(Operation.AwaitForwarded wanted, long nextOffset, Internal.Invocation<?> asked) {
        int crossingsMax = Optional.ofNullable(peaks.ceilingEntry(wanted.since()))
                .map(Map.Entry::getValue)
                .orElse(0);
        Waiter waiter = new Waiter(wanted.sender(), new Operation.Forwarded(nextOffset, crossingsMax), asked);
        if (!answer(waiter)) {
            waiters.add(waiter);
        }
    }

    /** Whether its wait is over. */
    private boolean answer(Waiter waiter) {
        TreeSet<Long> left = waiter.sender() == null ? offsets : offsetsBySender.get(waiter.sender());
        if (left == null || left.lower(waiter.answer().nextOffset()) == null) {
            waiter.asked().complete(waiter.answer());
        } else if (defect != null) {
            waiter.asked()
                    .result()
                    .completeExceptionally(new MachineException(MachineException.Problem.DEFECT, defect, null));
        }
        return waiter.asked().result().isDone();
    }

    int waiters() {
        return waiters.size();
    }

    /** Why some facts can never be delivered, if so. */
    Optional<String> defect() {
        return Optional.ofNullable(defect);
    }

    /** What is undelivered is on the log, for the partition's next start. */
    void stop() {
        stopped = true;
        routes.values().stream()
                .map(route -> route.underWay)
                .filter(Objects::nonNull)
                .forEach(delivery -> delivery.cancel(false));
    }
}
