package dev.bowline.examples.cluster;

import dev.bowline.core.json.JsonObject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The shop's customers and its approver. It places orders at a steady rate, whether or not receipts come, and spreads its calls
 * over the nodes that take them. A call with no receipt is sent again under its id, when its node says so, ends or falls silent.
 */
final class Client {
    static final int ORDERS_PER_SECOND = 250;

    private static final int PAY_AFTER_MILLIS = 200;
    private static final int PAY_AGAIN_AFTER_MILLIS = 300;
    private static final int RETRY_AFTER_MILLIS = 250;

    /** A receipt, with when its call was first sent and when this node answered. */
    record Answered(Message.Receipted receipt, NodeProcess node, long sentMillis, long millis) {}

    private static final class Pending {
        final Message.Call call;
        final Order order;
        long dueMillis;
        long sentMillis;
        boolean wasResent;
        boolean isAnswered;

        @Nullable
        NodeProcess node;

        Pending(Message.Call call, Order order) {
            this.call = call;
            this.order = order;
        }
    }

    private final List<Order> orders;
    private final List<NodeProcess> nodes;
    private final Map<String, Pending> calls = new HashMap<>();
    private final Map<String, Pending> unanswered = new LinkedHashMap<>();
    private final Queue<Pending> unsent = new PriorityQueue<>(Comparator.comparingLong(pending -> pending.dueMillis));
    private List<NodeProcess> inUse = List.of();
    private int placed;
    private int limit;
    private int turn;
    private long nextOrderMillis;

    Client(List<Order> orders, List<NodeProcess> nodes) {
        this.orders = orders;
        this.nodes = nodes;
    }

    /** Goes on placing orders until this many have been placed in all. */
    void placeUpTo(int count) {
        if (placed == limit) {
            nextOrderMillis = System.currentTimeMillis();
        }
        limit = count;
    }

    /** Does what is due. */
    void tick(long now) {
        for (; placed < limit && nextOrderMillis <= now; nextOrderMillis += 1000 / ORDERS_PER_SECOND) {
            place(orders.get(placed++), nextOrderMillis);
        }
        List<NodeProcess> open = nodes.stream().filter(NodeProcess::takesCalls).toList();
        if (!open.containsAll(inUse)) {
            unanswered.values().stream()
                    .filter(pending -> pending.node != null && !open.contains(pending.node))
                    .forEach(pending -> schedule(pending, now));
        }
        inUse = open;
        while (!open.isEmpty() && !unsent.isEmpty() && unsent.element().dueMillis <= now) {
            Pending next = unsent.remove();
            if (!next.isAnswered) {
                send(next, open.get(turn++ % open.size()), now);
            }
        }
    }

    private void place(Order order, long now) {
        String key = order.key();
        JsonObject terms = JsonObject.of("customer", order.customer(), "amount", order.amount());
        JsonObject money = JsonObject.of("id", "payment " + key, "amount", order.amount());
        add(new Message.Emit("place " + key, key, "order.placed", terms), order, now);
        add(new Message.Emit("pay " + key, key, "payment.received", money), order, now + PAY_AFTER_MILLIS);
        if (order.paidTwice()) {
            // It is a submission of its own, so only the programme can tell that the payment is the same.
            add(new Message.Emit("repay " + key, key, "payment.received", money), order, now + PAY_AGAIN_AFTER_MILLIS);
        }
    }

    private void add(Message.Call call, Order order, long dueMillis) {
        Pending pending = new Pending(call, order);
        calls.put(call.id(), pending);
        unanswered.put(call.id(), pending);
        schedule(pending, dueMillis);
    }

    private void schedule(Pending pending, long dueMillis) {
        pending.node = null;
        pending.dueMillis = dueMillis;
        unsent.add(pending);
    }

    private void send(Pending pending, NodeProcess node, long now) {
        pending.wasResent = pending.sentMillis > 0;
        pending.sentMillis = pending.wasResent ? pending.sentMillis : now;
        pending.node = node;
        node.tell(pending.call);
    }

    Answered onReceipt(Message.Receipted receipt, NodeProcess node, long millis) {
        Pending pending = callOf(receipt.id());
        Order order = pending.order;
        if (settle(pending) && order.needsApproval() && receipt.id().startsWith("pay ")) {
            add(new Message.Find("find " + order.key(), order.key()), order, millis + RETRY_AFTER_MILLIS);
        }
        return new Answered(receipt, node, pending.sentMillis, millis);
    }

    void onFound(Message.Found found, long millis) {
        Pending pending = callOf(found.id());
        Order order = pending.order;
        if (settle(pending)) {
            JsonObject verdict = JsonObject.of("approved", !order.refused());
            add(new Message.Respond("review " + order.key(), order.key(), found.uid(), verdict), order, millis);
        }
    }

    void onNotNow(Message.NotNow excuse, NodeProcess node, long millis) {
        Pending pending = callOf(excuse.id());
        if (!pending.isAnswered && node.equals(pending.node)) {
            schedule(pending, millis + RETRY_AFTER_MILLIS);
        }
    }

    private Pending callOf(String id) {
        Pending pending = calls.get(id);
        if (pending == null) {
            throw new IllegalStateException("a node has answered \"" + id + "\", which was never sent");
        }
        return pending;
    }

    /** Whether this is its first answer. */
    private boolean settle(Pending pending) {
        pending.isAnswered = true;
        return unanswered.remove(pending.call.id()) != null;
    }

    boolean isDone() {
        return placed == orders.size() && unanswered.isEmpty();
    }

    /** How many calls have had their answer. */
    int progress() {
        return calls.size() - unanswered.size();
    }

    /** How many calls have been sent and have no answer. */
    long inFlight() {
        return unanswered.values().stream()
                .filter(pending -> pending.node != null)
                .count();
    }

    /** How many submissions were sent more than once. */
    long resent() {
        return calls.values().stream()
                .filter(pending -> pending.wasResent && !(pending.call instanceof Message.Find))
                .count();
    }

    /** The facts and responses that it has submitted. */
    List<Message.Call> submissions() {
        return calls.values().stream()
                .map(pending -> pending.call)
                .filter(call -> !(call instanceof Message.Find))
                .toList();
    }
}
