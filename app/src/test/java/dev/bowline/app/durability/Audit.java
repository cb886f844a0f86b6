package dev.bowline.app.durability;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds what the runs of a {@link Shop} have printed against what its journal has. */
final class Audit {
    private final Path data;
    private final Map<String, Integer> receipts = new HashMap<>();
    private final Map<String, String> idempotencyKeys = new HashMap<>();
    private final Set<String> answered = new HashSet<>();
    private List<Tuple> log = List.of();
    private Map<String, List<Tuple>> orders = Map.of();

    Audit(Path data) {
        this.data = data;
    }

    /** Takes all that one run printed, once it has ended, and checks the journal. */
    void check(List<String> lines) {
        Set<String> sent = new HashSet<>();
        for (String line : lines) {
            String[] words = line.split(" ", -1);
            if (words[0].equals("receipt")) {
                int offset = Integer.parseInt(words[2]);
                assertThat(words[3]).isEqualTo("3");
                assertThat(receipts.computeIfAbsent(words[1], id -> offset))
                        .as("a repeat gets the first receipt: %s", line)
                        .isEqualTo(offset);
            } else if (words[0].equals("sent")) {
                assertThat(answered.contains(words[1]))
                        .as("asked again once answered: %s", line)
                        .isFalse();
                assertThat(idempotencyKeys.computeIfAbsent(words[1], key -> words[2]))
                        .isEqualTo(words[2]);
                sent.add(words[1]);
            }
        }
        readLog();
        orders.forEach(this::checkOrder);
        assertThat(orders.keySet().containsAll(sent))
                .as("only durable requests are sent")
                .isTrue();
        receipts.forEach((id, offset) ->
                assertThat(log.subList(offset, offset + 3)).map(Tuple::emission).isEqualTo(Shop.submission(id)));
    }

    /** Runs the shop to its end, which must leave every order shipped and the journal sound. */
    void finish(Path scratch) throws IOException, InterruptedException {
        try (Child child = new Child(scratch, List.of(), Shop.class, data, resumeAt(), resumeAt() + 200, 32)) {
            assertThat(child.finish()).as(child::errors).isZero();
            check(child.lines());
        }
        assertThat(log.stream().filter(tuple -> tuple.isFact("order.shipped")).count())
                .isEqualTo(orders.size());
        Cli verify = Cli.run("verify", "--data", data).succeeded();
        assertThat(verify.err()).isEmpty();
    }

    /** A little before the last receipt, so that the next run repeats some ids. */
    int resumeAt() {
        return Math.max(0, receipts.size() - 20);
    }

    int receipts() {
        return receipts.size();
    }

    long redeliveries() {
        return log.stream()
                .filter(tuple -> tuple.isFact("membrane.redelivered"))
                .count();
    }

    private void readLog() {
        List<Tuple> now = new ArrayList<>();
        try (Journal journal = Journals.in(data).open(Shop.ID)) {
            journal.read(0, null, now::add);
        }
        assertThat(now.size()).isGreaterThanOrEqualTo(log.size());
        assertThat(now.subList(0, log.size()).equals(log))
                .as("the log only grows")
                .isTrue();
        log = now;
        orders = log.stream()
                .filter(tuple -> tuple.key() != null && tuple.kind() == Kind.FACT)
                .collect(groupingBy(Tuple::key));
    }

    /** The submission is there once, whole and with what it derived, and has at most one final answer. */
    private void checkOrder(String id, List<Tuple> facts) {
        List<String> types = facts.stream().map(tuple -> tuple.fact().type()).toList();
        assertThat(String.join(" ", types))
                .as(id)
                .matches(
                        "order.placed order.noted payment.received service.request( membrane.redelivered)*( order.shipped)?");
        if (types.contains("order.shipped")) {
            answered.add(id);
        }
    }
}
