package dev.bowline.examples.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the nodes said that they did, and what their logs and state hold at the end. */
final class Evidence {
    /** The facts that the audit reads. */
    static final List<String> FACT_TYPES = List.of(
            "order.placed",
            "payment.received",
            "order.reviewed",
            "order.shipped",
            "order.rejected",
            "order.refunded",
            "customer.charged",
            "customer.total",
            "service.failed",
            "membrane.redelivered",
            "sys.forwarded",
            "sys.arrived");

    final List<Message.Receipted> receipts = new ArrayList<>();
    final List<Message.Effect> effects = new ArrayList<>();
    final List<Message.Logged> facts = new ArrayList<>();
    final Map<String, Message.Account> accounts = new HashMap<>();
    boolean isComplete;
    boolean machineFinished;

    void take(Message message) {
        if (message instanceof Message.Receipted receipt) {
            receipts.add(receipt);
        } else if (message instanceof Message.Effect effect) {
            effects.add(effect);
        } else if (message instanceof Message.Logged fact) {
            facts.add(fact);
        } else if (message instanceof Message.Account account) {
            accounts.put(account.key(), account);
        } else if (message instanceof Message.Reported reported) {
            isComplete = true;
            machineFinished = reported.finished();
        }
    }

    List<Message.Logged> facts(String... factTypes) {
        List<String> wanted = List.of(factTypes);
        return facts.stream().filter(fact -> wanted.contains(fact.factType())).toList();
    }
}
