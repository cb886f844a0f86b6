package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Audit;
import dev.bowline.actors.ListAudit;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.RequestAudit;
import dev.bowline.actors.TimerAudit;
import dev.bowline.actors.WrittenLog;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Arrived;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What must hold of a cluster's logs, whatever its callers were told. */
record LogAudit(Logs logs, Consumer<String> seen) {
    /** A forwarded fact, and its offset in the partition that it left. */
    private record Crossing(long offset, Emission fact) {}

    void eachLogIsSoundAndHasDeliveredAll() {
        for (MemoryDisk disk : logs.disks) {
            Audit audit = new Audit(disk);
            audit.offsetsAreDense();
            WrittenLog log = new WrittenLog(disk.commits());
            new TimerAudit(log, seen).eachIsSetMovedAndEndedInTurn();
            new TimerAudit(log, seen).eachFactMovesItsDeadline();
            new RequestAudit(log, seen).eachIsAnsweredInTurnOrCancelled();
            new ListAudit(log, seen).eachListGivesOneFact();
            audit.loadsAndErasuresWereSound(seen);
            audit.snapshotsEqualReplay();
            assertThat(audit.replaysExactly().log().ledger().forwards().footprint())
                    .as("bytes left undelivered")
                    .isZero();
            disk.struck().forEach(fault -> seen.accept(fault.name()));
            disk.snapshots().forEach(snapshot -> seen.accept("snapshot"));
        }
    }

    void theBellRangOnceForTheWholeMachine() {
        WrittenLog own =
                new WrittenLog(logs.disks.get(logs.partitionOf(Market.BELL)).commits());
        new TimerAudit(own, seen).eachTimeIsCountedOnce("rung", Market.RINGS);
        assertThat(logs.all()
                        .filter(logged -> logged.type().equals("heard"))
                        .map(logged -> Audit.dataOf(logged.tuple()).get("it")))
                .isEqualTo(logs.all()
                        .filter(logged -> logged.type().equals("rung"))
                        .map(logged -> Audit.dataOf(logged.tuple()))
                        .toList());
    }

    void eachTupleIsInThePartitionOfItsKey() {
        assertThat(logs.all().filter(logged -> logged.tuple().key() != null))
                .allMatch(logged ->
                        logged.partition() == logs.partitionOf(logged.tuple().key()));
    }

    void whatWasForwardedArrivedOnceAndInOrder() {
        for (int from = 0; from < logs.disks.size(); from++) {
            for (int to = 0; to < logs.disks.size(); to++) {
                List<Crossing> sent = sent(from, to);
                assertThat(arrived(from, to))
                        .as("from partition %d to %d", from, to)
                        .isEqualTo(sent);
                sent.forEach(crossing ->
                        seen.accept("forwarded " + crossing.fact().fact().type()));
            }
        }
    }

    private List<Crossing> sent(int from, int to) {
        return logs.disks.get(from).tuples().stream()
                .filter(tuple -> tuple.isFact(FactTypes.FORWARDED))
                .map(Partition::unwrap)
                .filter(fact -> logs.partitionOf(fact.key()) == to)
                .map(fact -> new Crossing(fact.offset(), fact.emission()))
                .toList();
    }

    private List<Crossing> arrived(int from, int to) {
        List<Tuple> log = logs.disks.get(to).tuples();
        return log.stream()
                .flatMap(tuple -> Arrived.in(tuple).stream()
                        .filter(arrived -> arrived.partition() == from)
                        .map(arrived -> new Crossing(
                                arrived.offset(),
                                log.get((int) tuple.offset() + 1).emission())))
                .toList();
    }

    void bindsWroteWhatTheyDoIn(List<Tuple> oneLog) {
        assertThat(hops(logs.all().map(Logs.Logged::tuple))).isEqualTo(hops(oneLog.stream()));
    }

    private static List<String> hops(Stream<Tuple> log) {
        return log.filter(tuple -> Audit.typeOf(tuple).startsWith("hop."))
                .map(tuple -> Market.serialOf(tuple) + " " + Audit.typeOf(tuple) + " " + tuple.key())
                .sorted()
                .toList();
    }
}
