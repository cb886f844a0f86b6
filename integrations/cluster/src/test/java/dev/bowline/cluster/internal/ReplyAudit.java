package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Audit;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.cluster.internal.Logs.Logged;
import dev.bowline.cluster.internal.Traffic.Attempt;
import dev.bowline.cluster.internal.Traffic.Told;
import dev.bowline.cluster.internal.Traffic.Write;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Holds what a cluster's callers were told to its logs. */
record ReplyAudit(Logs logs, Traffic traffic, Consumer<String> seen) {
    /** Each write is there once at most: where its receipt says, and not at all if it was only ever turned away. */
    void eachReplyIsTrue() {
        for (Write write : traffic.writes) {
            List<Logged> landed = landed(write);
            List<Reply> replies = write.replies();
            replies.forEach(reply -> seen.accept(kindOf(reply)));
            if (write.intervention() == null) {
                write.facts()
                        .forEach(fact ->
                                assertThat(logs.copiesOf(fact)).as("%s", write).hasSizeLessThan(2));
            } else {
                assertThat(landed).as("%s", write).hasSizeLessThan(2);
                landed.forEach(
                        first -> seen.accept(write.intervention().getClass().getSimpleName()));
            }
            if (replies.stream().allMatch(ReplyAudit::saysNothingWasWritten)) {
                assertThat(landed).as("%s, which was told %s", write, replies).isEmpty();
            }
            replies.stream()
                    .filter(Receipt.class::isInstance)
                    .forEach(receipt -> check((Receipt) receipt, write, landed));
        }
        assertThat(logs.all()
                        .filter(logged -> logged.type().startsWith("in."))
                        .map(logged -> logged.tuple().emission()))
                .isSubsetOf(traffic.writes.stream()
                        .flatMap(write -> write.facts().stream())
                        .toList());
    }

    private static boolean saysNothingWasWritten(Reply reply) {
        return reply instanceof Reply.Overloaded
                || (reply instanceof Reply.Refused refused && !refused.reason().contains("may be on their logs"));
    }

    private static String kindOf(Reply reply) {
        return reply instanceof Reply.Overloaded busy && busy.reason().contains("state-bytes")
                ? "Overloaded by state"
                : reply.getClass().getSimpleName();
    }

    private void check(Receipt receipt, Write write, List<Logged> landed) {
        int count = write.intervention() == null
                ? landed.size()
                : landed.stream().mapToInt(first -> first.wave().submitted()).sum();
        assertThat(receipt.count())
                .as("the count of %s", write)
                .isEqualTo(count)
                .isGreaterThanOrEqualTo(write.facts().size());
        if (count > 0) {
            assertThat(receipt.firstOffset())
                    .as("the offset of %s", write)
                    .isEqualTo(landed.get(0).offset());
        }
    }

    private List<Logged> landed(Write write) {
        return write.intervention() == null
                ? write.facts().stream()
                        .flatMap(fact -> logs.copiesOf(fact).stream())
                        .toList()
                : logs.wavesOf(write.id());
    }

    /** One that found no request cannot have had one open from when it was sent until it was answered. */
    void noInterventionMissedItsRequest() {
        for (Write write : traffic.writes) {
            Intervention intervention = write.intervention();
            Told<Reply> told = write.first().told().join();
            boolean foundNone = (told.value() instanceof Receipt receipt && receipt.count() == 0)
                    || (told.value() instanceof Reply.Refused refused && !refused.machineEnded());
            if (intervention != null && foundNone && told.byMember()) {
                Set<String> open = openThroughout(intervention.key(), write.first());
                if (intervention instanceof Intervention.Respond respond) {
                    open.retainAll(Set.of(respond.uid()));
                } else if (intervention instanceof Intervention.Retry retry) {
                    open.retainAll(Set.of(retry.uid()));
                }
                assertThat(open).as("open while %s was told %s", write, told).isEmpty();
            }
        }
    }

    private Set<String> openThroughout(String desk, Attempt attempt) {
        Set<String> open = new HashSet<>();
        logs.on(desk)
                .filter(logged -> logged.tuple().isFact("service.request") && logged.isWithin(attempt.logSizes()))
                .forEach(request -> open.add(request.tuple().fact().data().text("uid")));
        logs.all()
                .filter(logged -> logged.isWithin(attempt.told().join().logSizes()))
                .map(logged -> Partition.unwrap(logged.tuple()))
                .filter(tuple -> tuple.isFact("service.failed") || tuple.isFact("decided"))
                .map(Audit::handleOf)
                .forEach(handle -> open.removeIf(uid -> handle.equals(desk + "/" + uid)));
        return open;
    }

    /** A write that its caller sent again has the place of whichever sending got through, so it is left out. */
    void oneNodesWritesToOneKeyKeepTheirOrder() {
        Map<String, Logged> last = new HashMap<>();
        for (Write write : traffic.writes) {
            if (write.first().hasReceipt() || write.attempts().size() == 1) {
                for (Logged logged : landed(write)) {
                    String key = write.intervention() == null
                            ? logged.tuple().key()
                            : write.intervention().key();
                    Logged before = last.put(write.first().node() + " " + key, logged);
                    if (before != null) {
                        assertThat(logged.offset())
                                .as("%s, which was sent after %s", write, before.tuple())
                                .isGreaterThan(before.offset());
                    }
                }
            }
        }
    }

    void quiescenceCoveredAllThatCameBefore() {
        for (Traffic.Wait wait : traffic.waits) {
            Told<Optional<String>> told = wait.told().join();
            if (told.value().isPresent() && told.byMember()) {
                assertThat(told.value().get())
                        .as("why a wait for quiescence failed")
                        .containsAnyOf("was killed", "stopped on this node", "give-up-after", "too many callers");
            } else if (told.byMember()) {
                seen.accept("quiescence");
                List<Emission> earlier = wait.earlier().stream()
                        .filter(write -> write.first().hasReceipt())
                        .flatMap(write -> write.facts().stream())
                        .toList();
                for (Emission fact : earlier) {
                    assertThat(logs.copiesOf(fact)).allMatch(logged -> logged.isWithin(told.logSizes()));
                    assertThat(logs.hopsOf(fact))
                            .as("what followed from an earlier fact, at quiescence with logs of %s", told.logSizes())
                            .allMatch(logged -> logged.isWithin(told.logSizes()));
                }
            }
        }
    }
}
