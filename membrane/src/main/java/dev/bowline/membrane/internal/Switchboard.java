package dev.bowline.membrane.internal;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Lineage;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Knows where each open request is: waiting to be routed, with a controller, or unclaimed. It passes over those that await a caller. */
final class Switchboard {
    private final Wiring wiring;
    private final Router router;
    private final BiConsumer<Controller, ControllerActor.Order> controllers;
    private final Outstanding outstanding;

    /**
     * The requests that wait to be routed, which needs their data. Each kind of work has its own line, so that a controller's
     * requests keep their order and wait for no other's to be read back. In lockstep there is one line.
     */
    private final Map<Optional<Work>, Backlog> unrouted = new LinkedHashMap<>();

    /** The requests whose answer is due, each with its controller unless the membrane itself is failing it. */
    private final Map<Long, Optional<Controller>> routed = new HashMap<>();

    private final Set<Long> unclaimed = ConcurrentHashMap.newKeySet();

    Switchboard(
            Wiring wiring,
            Router router,
            Outstanding outstanding,
            BiConsumer<Controller, ControllerActor.Order> controllers) {
        this.wiring = wiring;
        this.router = router;
        this.outstanding = outstanding;
        this.controllers = controllers;
    }

    void open(Change.Opened opened) {
        OpenRequest request = opened.request();
        forget(request, false);
        if (!request.work().awaitsCaller() && request.standing() != OpenRequest.Standing.HELD) {
            PendingRequest pending = PendingRequest.of(opened);
            outstanding.add(request.key());
            if (pending.data() != null && !wiring.lockstep() && !unrouted.containsKey(lineOf(request))) {
                dispatch(pending);
            } else {
                unrouted.computeIfAbsent(lineOf(request), line -> new Backlog()).add(pending);
            }
        }
    }

    private Optional<Work> lineOf(OpenRequest request) {
        return wiring.lockstep() ? Optional.empty() : Optional.of(request.work());
    }

    private Optional<Backlog> backlogOf(OpenRequest request) {
        return unrouted.isEmpty() ? Optional.empty() : Optional.ofNullable(unrouted.get(lineOf(request)));
    }

    void sendRecorded(OpenRequest request) {
        backlogOf(request).ifPresent(line -> line.update(request.offset(), pending -> pending.recordedAs(request)));
        routed.getOrDefault(request.offset(), Optional.empty())
                .ifPresent(controller -> controllers.accept(controller, new ControllerActor.Recorded(request)));
    }

    /** Drops all trace of the request, and takes it from its controller. */
    void forget(OpenRequest request) {
        forget(request, true);
    }

    private void forget(OpenRequest request, boolean isOver) {
        long offset = request.offset();
        Optional<Controller> holder = routed.getOrDefault(offset, Optional.empty());
        holder.ifPresent(controller -> controllers.accept(controller, new ControllerActor.Withdraw(offset, isOver)));
        if (routed.keySet().remove(offset)
                || backlogOf(request).map(line -> line.remove(offset)).isPresent()) {
            outstanding.remove(request.key());
        }
        unclaimed.remove(offset);

        outstanding.removeDefect(request);
    }

    /** The request stays open, and no answer is due. */
    void defect(OpenRequest request, String reason) {
        if (routed.containsKey(request.offset())
                || backlogOf(request).filter(line -> line.has(request.offset())).isPresent()) {
            forget(request);
            outstanding.addDefect(request, reason);
        }
    }

    /** Takes the end of a reading back that {@link #route} asked for. */
    void supply(ReadBack asked, List<JsonObject> data) {
        backlogOf(asked.first()).orElseThrow().supply(asked, data);
    }

    /** Routes each line's requests, oldest first, as far as they have their data, and returns what is to be read back. */
    List<ReadBack> route() {
        List<ReadBack> unread = new ArrayList<>(0);
        for (Backlog line : unrouted.values()) {
            while (line.hasNext() && mayRoute()) {
                dispatch(line.take());
            }
            line.startReading(mayRoute() ? 1 : 0).ifPresent(unread::add);
        }
        unrouted.values().removeIf(Backlog::isIdle);
        return unread;
    }

    private boolean mayRoute() {
        return !wiring.lockstep() || routed.isEmpty();
    }

    private void dispatch(PendingRequest pending) {
        routed.put(pending.offset(), Optional.empty());
        try {
            route(pending);
        } catch (RuntimeException e) {
            defect(pending.request(), Reasons.of(e));
        }
    }

    private void route(PendingRequest pending) {
        Lineage lineage = pending.request().lineage();
        double overrun = Math.max(
                (double) lineage.depth() / wiring.chainDepthMax(),
                (double) lineage.ordinal() / wiring.limits().chainSize());
        Optional<String> misfit = pending.misfitOfArguments();
        if (overrun > 2) {
            // Failing it has not helped: the programme answers failures with new requests.
            defect(pending.request(), runaway(lineage));
        } else if (overrun > 1) {
            wiring.inbox().accept(List.of(pending.failure(Cause.LIMIT, runaway(lineage))));
        } else if (misfit.isPresent()) {
            wiring.inbox()
                    .accept(List.of(pending.failure(
                            Cause.ERROR, "it was not run, since the tool has changed and " + misfit.get())));
        } else {
            Optional<Controller> claimant = router.claimant(pending.toRequest());
            if (claimant.isPresent()) {
                routed.put(pending.offset(), claimant);
                controllers.accept(claimant.get(), new ControllerActor.Take(pending));
            } else {
                forget(pending.request());
                unclaimed.add(pending.offset());
            }
        }
    }

    private String runaway(Lineage lineage) {
        String limit = lineage.depth() > wiring.chainDepthMax()
                ? wiring.chainDepthMax() + " in a row (bowline.limits.chain-depth)"
                : wiring.limits().chainSize() + " in all (bowline.limits.chain-size)";
        return "the chain of requests and answers that began at offset " + lineage.root() + " has passed " + limit;
    }

    /** Safe to call from any thread. */
    boolean isUnclaimed(long offset) {
        return unclaimed.contains(offset);
    }
}
