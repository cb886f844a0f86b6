package dev.bowline.examples.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the client sent and was told, against what the logs and the state hold and what the depot and the bank were asked. */
final class Audit {
    private record Place(String partition, long offset) {}

    private record Total(long orders, BigDecimal sum) {
        static Total of(Stream<BigDecimal> amounts) {
            List<BigDecimal> all = amounts.toList();
            return new Total(all.size(), all.stream().reduce(BigDecimal.ZERO, BigDecimal::add));
        }

        /** Whether the slots of the knot {@code account} say the same. They are empty until the first charge. */
        boolean isIn(Json slots) {
            return orders == 0
                    ? slots.path("orders").isNull()
                    : is(slots.path("orders"), BigDecimal.valueOf(orders)) && is(slots.path("total"), sum);
        }
    }

    private final List<Order> orders;
    private final List<Message.Call> submissions;
    private final Evidence evidence;
    private final Findings findings;

    Audit(List<Order> orders, List<Message.Call> submissions, Evidence evidence, Findings findings) {
        this.orders = orders;
        this.submissions = submissions;
        this.evidence = evidence;
        this.findings = findings;
    }

    void conduct() {
        checkReceipts();
        checkResults();
        checkEffects();
        checkTotals();
        evidence.facts("service.failed").stream()
                .findFirst()
                .ifPresent(failure -> findings.require(false, "a request failed: " + failure));
        findings.require(evidence.machineFinished, "the machine still waits for something");
    }

    private void checkReceipts() {
        List<Message.Logged> submitted = evidence.facts("order.placed", "payment.received", "order.reviewed");
        Map<Place, Message.Logged> logged = submitted.stream()
                .collect(toMap(fact -> new Place(fact.partition(), fact.offset()), Function.identity()));
        Map<String, Set<Place>> promised = evidence.receipts.stream()
                .collect(groupingBy(
                        Message.Receipted::id,
                        mapping(receipt -> new Place(receipt.partition(), receipt.offset()), toSet())));
        findings.requireOfAll("receipts", submissions, "submissions are on a log, where their receipts say", call -> {
            Set<Place> places = promised.getOrDefault(call.id(), Set.of());
            // Each fact can vouch for only one submission.
            Message.Logged fact =
                    places.size() == 1 ? logged.remove(places.iterator().next()) : null;
            return fact != null && isRecordOf(call, fact);
        });
        findings.require(logged.isEmpty(), "facts on the logs that no receipt accounts for: " + logged.size());
    }

    private static boolean isRecordOf(Message.Call call, Message.Logged fact) {
        return fact.key().equals(call.key())
                && (call instanceof Message.Emit emit
                        ? fact.factType().equals(emit.factType()) && fact.data().equals(emit.data())
                        : fact.data().path("result").equals(((Message.Respond) call).result()));
    }

    private void checkResults() {
        Map<String, List<Message.Logged>> results = byKey("order.shipped", "order.rejected", "order.refunded");
        long refused = orders.stream().filter(Order::refused).count();
        String claim = "orders have the one right result: " + (orders.size() - refused) + " to ship, " + refused
                + " to reject and refund";
        findings.requireOfAll(
                "results",
                orders,
                claim,
                order -> results.getOrDefault(order.key(), List.of()).stream()
                        .map(Message.Logged::factType)
                        .sorted()
                        .toList()
                        .equals(
                                order.refused()
                                        ? List.of("order.refunded", "order.rejected")
                                        : List.of("order.shipped")));
    }

    /** A call may be repeated, but only under the idempotency key that lets the depot or the bank see that. */
    private void checkEffects() {
        Map<String, List<Message.Effect>> effects =
                evidence.effects.stream().distinct().collect(groupingBy(Message.Effect::key));
        String claim = "orders called only the depot or only the bank, for their amount, under one idempotency key";
        findings.requireOfAll("effects", orders, claim, order -> {
            List<Message.Effect> calls = effects.getOrDefault(order.key(), List.of());
            return calls.size() == 1
                    && calls.get(0).function().equals(order.refused() ? "refund" : "ship")
                    && calls.get(0).amount().compareTo(order.amount()) == 0;
        });
        long keys = evidence.effects.stream()
                .map(Message.Effect::idempotencyKey)
                .distinct()
                .count();
        findings.require(keys == orders.size(), keys + " idempotency keys were used for " + orders.size() + " orders");
    }

    private void checkTotals() {
        Map<String, List<Order>> bought = orders.stream().collect(groupingBy(Order::customerKey));
        Map<String, List<Message.Logged>> charges = byKey("customer.charged");
        Map<String, List<Message.Logged>> totals = byKey("customer.total");
        Set<String> customers = new TreeSet<>(bought.keySet());
        customers.addAll(charges.keySet());
        String claim = "customers have the exact count and sum, on the logs and in the state: "
                + owed(orders).sum().toPlainString() + " in all";
        findings.requireOfAll("totals", customers, claim, customer -> {
            Total owed = owed(bought.getOrDefault(customer, List.of()));
            Total charged = Total.of(charges.getOrDefault(customer, List.of()).stream()
                    .map(charge -> charge.data().path("sale").path("amount").asDecimal()));
            Json lastTotal = totals.getOrDefault(customer, List.of()).stream()
                    .max(Comparator.comparingLong(Message.Logged::offset))
                    .<Json>map(Message.Logged::data)
                    .orElse(Json.of(null));
            Message.Account account = evidence.accounts.get(customer);
            return charged.orders() == owed.orders()
                    && charged.sum().compareTo(owed.sum()) == 0
                    && owed.isIn(lastTotal)
                    && account != null
                    && owed.isIn(account.clew());
        });
    }

    private static Total owed(List<Order> orders) {
        return Total.of(orders.stream().filter(order -> !order.refused()).map(Order::amount));
    }

    private static boolean is(Json value, BigDecimal expected) {
        return value instanceof JsonNumber number && number.asDecimal().compareTo(expected) == 0;
    }

    private Map<String, List<Message.Logged>> byKey(String... factTypes) {
        return evidence.facts(factTypes).stream().collect(groupingBy(Message.Logged::key));
    }
}
