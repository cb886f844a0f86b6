package dev.bowline.membrane.internal;

import dev.bowline.core.Cause;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Lineage;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Knows where each open request is: waiting to be routed, with a controller, unclaimed, or waiting for a caller. */
final class Switchboard {
    private final Wiring wiring;
    private final Router router;
    private final BiConsumer<Controller, ControllerActor.Order> controllers;
    private final Outstanding outstanding;

    private final TreeMap<Long, PendingRequest> unrouted = new TreeMap<>();

    /** The requests whose answer is due, each with its controller unless the membrane itself is failing it. */
    private final Map<Long, Optional<Controller>> routed = new HashMap<>();

    private final Set<Long> unclaimed = ConcurrentHashMap.newKeySet();
    private final Map<CorrelationId, OpenRequest> forCallers = new HashMap<>();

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
        forget(request);
        if (request.work().awaitsCaller()) {
            forCallers.put(request.id(), request);
        } else if (request.standing() != OpenRequest.Standing.HELD) {
            PendingRequest pending = new PendingRequest(request, opened.data(), opened.resume(), 0);
            outstanding.add(request.key());
            if (unrouted.isEmpty() && pending.data() != null && !wiring.lockstep()) {
                dispatch(pending);
            } else {
                unrouted.put(request.offset(), pending);
            }
        }
    }

    void redelivered(OpenRequest request) {
        unrouted.computeIfPresent(
                request.offset(),
                (offset, pending) -> pending.withRequest(pending.request().atAttempt(request.attempt())));
        routed.getOrDefault(request.offset(), Optional.empty())
                .ifPresent(controller -> controllers.accept(controller, new ControllerActor.Resend(request)));
    }

    /** Drops all trace of the request, and takes it from its controller. */
    void forget(OpenRequest request) {
        long offset = request.offset();
        Optional<Controller> holder = routed.getOrDefault(offset, Optional.empty());
        holder.ifPresent(controller -> controllers.accept(controller, new ControllerActor.Withdraw(offset)));
        if (routed.keySet().remove(offset) || unrouted.keySet().remove(offset)) {
            outstanding.remove(request.key());
        }
        unclaimed.remove(offset);
        if (request.work().awaitsCaller()) {
            forCallers.remove(request.id());
        }
        outstanding.removeDefect(offset);
    }

    /** The request stays open, and no answer is due. */
    void defect(OpenRequest request, String reason) {
        if (routed.containsKey(request.offset()) || unrouted.containsKey(request.offset())) {
            forget(request);
            outstanding.addDefect(request, reason);
        }
    }

    void supply(long offset, JsonObject data) {
        unrouted.computeIfPresent(offset, (unused, pending) -> pending.withData(data));
    }

    /** Routes requests, oldest first, and returns the one whose data must be read back before it can go on. */
    Optional<OpenRequest> route() {
        while (!unrouted.isEmpty() && (!wiring.lockstep() || routed.isEmpty())) {
            PendingRequest pending = unrouted.firstEntry().getValue();
            if (pending.data() == null) {
                return Optional.of(pending.request());
            }
            unrouted.remove(pending.offset());
            dispatch(pending);
        }
        return Optional.empty();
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
                (double) lineage.depth() / wiring.chainDepthMax(), (double) lineage.ordinal() / wiring.chainSizeMax());
        if (overrun > 2) {
            // Failing it has not helped: the programme answers failures with new requests.
            defect(pending.request(), runaway(lineage));
        } else if (overrun > 1) {
            wiring.inbox().accept(List.of(pending.failure(Cause.LIMIT, runaway(lineage))));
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
                : wiring.chainSizeMax() + " in all (bowline.limits.chain-size)";
        return "the chain of requests and answers that began at offset " + lineage.root() + " has passed " + limit;
    }

    Optional<OpenRequest> awaitingCaller(CorrelationId id) {
        return Optional.ofNullable(forCallers.get(id));
    }

    /** Safe to call from any thread. */
    boolean isUnclaimed(long offset) {
        return unclaimed.contains(offset);
    }
}
