package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.MemoryDisk.Fault;
import dev.bowline.actors.Rig;
import dev.bowline.actors.SteppedSystem;
import dev.bowline.actors.TrimAudit;
import dev.bowline.actors.TrimmableDisk;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.Json;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One seed: a cluster is fed, mistreated, trimmed and deployed to, then left to finish, and its logs and replies are audited. It uses one thread. */
final class ClusterSimulation {
    private static final int STEPS = 70;

    /** Long, so that the pause of a partition that has been fenced takes few statuses to simulate. */
    private static final Duration RESEND_AFTER = Duration.ofSeconds(5);

    /** What has not happened in a sound cluster by then never will. */
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    /** All that a run let out: the bytes of each commit, and the replies in the order that they came. */
    record Trace(List<ByteBuffer> journals, List<String> replies) {}

    private final SplittableRandom random;
    private final SteppedSystem stepped;
    private final Consumer<String> seen;
    private final Duration hold;
    private final String settings;
    private final SimulatedCluster cluster;
    private final Traffic traffic;
    private final List<CompletableFuture<?>> trims = new ArrayList<>();
    private boolean isStorageOut;

    /** {@code seen} is told of each kind of trouble that really occurs. */
    ClusterSimulation(long seed, Consumer<String> seen) {
        this.random = new SplittableRandom(seed);
        this.stepped = SteppedSystem.seeded(random.nextLong());
        this.seen = seen;
        this.hold = Duration.ofSeconds(anyOf(List.of(10, 120)));
        this.settings = String.join(
                "\n",
                "cluster.partitions = " + random.nextInt(2, 6),
                "cluster.resend-after = " + RESEND_AFTER.toMillis(),
                "deadline-hold = " + hold.toMillis(),
                "stop-grace = 1s",
                "limits.state-bytes = " + anyOf(List.of("180KiB", "188KiB", "1MiB")),
                "limits.inbox-submissions = " + anyOf(List.of(12, 1000, 1000)),
                "journal.restart-backoff = " + anyOf(List.of("1ms", "200ms")),
                "journal.restarts-max = " + anyOf(List.of(1, 5)),
                "journal.snapshot-every = " + random.nextInt(1, 20_000),
                "journal.group-tuples = " + anyOf(List.of(2, 20, 1000)));
        this.cluster = new SimulatedCluster(
                stepped, ConfigFactory.parseString(settings).atKey("bowline"), random.split(), seen);
        this.traffic = new Traffic(cluster, random.split());
    }

    Trace run() {
        List<Json> accounts;
        try {
            for (int left = random.nextInt(2, 4); left > 0; left--) {
                cluster.addNode();
            }
            Market.RINGS.forEach(ring -> cluster.time.after(
                    Duration.between(cluster.time.now(), ring).plusNanos(random.nextInt(-3_000_000, 9_000_000)),
                    this::troubleTheBell));
            for (int step = 0; step < STEPS; step++) {
                step();
            }
            finish();
            accounts = accountsIn(cluster.hosts().get(0).machine);
        } finally {
            cluster.endAll();
        }
        stepped.runUntilIdle();
        try {
            audit(accounts);
        } finally {
            cluster.trimmable.forEach(TrimmableDisk::close);
        }
        return new Trace(
                cluster.disks.stream()
                        .flatMap(disk -> disk.stored().stream())
                        .map(stored -> ByteBuffer.wrap(stored.bytes()))
                        .toList(),
                traffic.heard);
    }

    /** Trouble often comes within a millisecond or two of a write, while that is under way. */
    private void step() {
        traffic.act();
        cluster.time.pass(Duration.ofNanos(random.nextInt(3_000_000)));
        makeTrouble();
        cluster.time.pass(Duration.ofMillis(random.nextInt(anyOf(List.of(3, 300, 4000)))));
    }

    private void makeTrouble() {
        int partition = random.nextInt(cluster.disks.size());
        switch (random.nextInt(60)) {
            case 0, 1, 2, 3 -> cluster.weather.storm(anyOf(List.of(0, 3, 10, 25)));
            case 4, 5 -> cut(anyOf(cluster.living()), anyOf(cluster.living()));
            case 6, 7, 8, 9 -> cluster.weather.heal();
            case 10, 11, 12, 13 -> cluster.move(partition);
            case 14 -> replace("kill", node -> cluster.kill(node, Duration.ofSeconds(anyOf(List.of(10, 40)))));
            case 15 -> replace("downing", cluster::down);
            case 16 -> replace("stop", cluster::leave);
            case 17, 18, 19, 20, 21, 22 ->
                cluster.disks.get(partition).arm(random.nextBoolean() ? Fault.WRITE_LOST : Fault.WRITE_LANDED, 1);
            case 23 -> cluster.disks.get(partition).arm(anyOf(List.of(Fault.values())), random.nextInt(1, 3));
            case 24 -> takeDiskOut(partition);
            case 25, 26 -> hangStorage();
            case 27, 28, 29 -> cluster.weather.echo();
            case 30, 31, 32, 33, 34 -> trim(partition);
            case 35, 36 -> {
                cluster.release();
                replace("deploy", cluster::leave);
            }
            default -> {}
        }
    }

    /** That of this partition may die at any step. */
    private void trim(int partition) {
        cluster.trimmable.get(partition).killTrimAfter(random.nextBoolean() ? random.nextInt(14) : -1);
        trims.add(anyOf(cluster.living())
                .machine
                .trim(Duration.ofSeconds(anyOf(List.of(0, 0, 10))))
                .toCompletableFuture());
    }

    private void troubleTheBell() {
        int partition = Partition.indexOf(Market.BELL, cluster.disks.size());
        if (random.nextBoolean()) {
            cluster.move(partition);
        } else {
            cluster.disks.get(partition).arm(random.nextBoolean() ? Fault.WRITE_LOST : Fault.WRITE_LANDED, 1);
        }
    }

    private void cut(SimulatedNode one, SimulatedNode other) {
        if (!one.equals(other)) {
            cluster.weather.cut(one.self(), other.self());
            if (random.nextBoolean()) {
                cluster.weather.cut(other.self(), one.self());
            }
        }
    }

    /** A node goes, and another joins in its place. */
    private void replace(String how, Consumer<SimulatedNode> remove) {
        if (cluster.hosts().size() > 1) {
            seen.accept(how);
            remove.accept(anyOf(cluster.hosts()));
            cluster.addNode();
        }
    }

    /** A log learns of this only when it writes, so it counts as away only at those moments. */
    private void takeDiskOut(int partition) {
        if (!isStorageOut) {
            isStorageOut = true;
            refuseWrites(partition, "disk out", cluster.time::now);
            mendStorageAfter(Duration.ofSeconds(random.nextInt(30)));
        }
    }

    /** No write to any log ends for a long while, and then those under way fail. */
    private void hangStorage() {
        if (!isStorageOut) {
            isStorageOut = true;
            Instant since = cluster.time.now();
            stepped.hold(SteppedSystem.DISK);
            cluster.time.after(Duration.ofSeconds(random.nextInt(5, 25)), () -> {
                for (int partition = 0; partition < cluster.disks.size(); partition++) {
                    refuseWrites(partition, "write hung", () -> since);
                }
                stepped.release(SteppedSystem.DISK);
                mendStorageAfter(Duration.ofMillis(2));
            });
        }
    }

    private void refuseWrites(int partition, String how, Supplier<Instant> awaySince) {
        cluster.disks.get(partition).refuseWrites(() -> {
            seen.accept(how);
            cluster.absences.add(new SimulatedCluster.Absence(partition, awaySince.get(), cluster.time.now()));
        });
    }

    private void mendStorageAfter(Duration span) {
        cluster.time.after(span, () -> {
            cluster.disks.forEach(MemoryDisk::mend);
            isStorageOut = false;
        });
    }

    /** Ends the trouble, and lets all that is under way run out. */
    private void finish() {
        Instant silence = Market.RINGS.get(Market.RINGS.size() - 1).plusSeconds(1);
        cluster.weather.storm(0);
        cluster.weather.heal();
        passUntil(
                "the disks are back, and the bell is past",
                () -> !isStorageOut && cluster.time.now().isAfter(silence));
        cluster.disks.forEach(MemoryDisk::mend);
        passUntil("only sound nodes are left", () -> cluster.hosts().equals(cluster.living()));
        SimulatedNode node = cluster.hosts().get(0);
        // Open requests take room, for which forwarded facts may be waiting.
        do {
            Market.DESKS.forEach(desk -> traffic.intervene(node, new Intervention.Cancel(desk)));
        } while (!passesUntil(traffic::isOver, Duration.ofMinutes(2))
                && cluster.time.now().isBefore(Instant.EPOCH.plus(PATIENCE)));
        assertThat(traffic.isOver()).as("every stage has completed").isTrue();
        passUntil("every trim has ended", () -> trims.stream().allMatch(CompletableFuture::isDone));
        passUntil("every deadline has fired", () -> cluster.disks.stream().allMatch(ClusterSimulation::hasNoTimers));
        assertThat(await(traffic.awaitQuiescence(node).told()).value())
                .as("why the last quiescence failed")
                .isEmpty();
        passUntil("every deadline has fired", () -> cluster.disks.stream().allMatch(ClusterSimulation::hasNoTimers));
        aSoundClusterHoldsNoDeadlineBack(node);
        passesUntil(() -> cluster.readers.haveAllOf(cluster.disks), Duration.ofMinutes(5));
    }

    /** Without this, a hold that is never lifted would pass for one that ran out in trouble. */
    private void aSoundClusterHoldsNoDeadlineBack(SimulatedNode node) {
        passUntil(
                "the dead are no members",
                () -> cluster.view().members().size() == cluster.living().size());
        String key = traffic.unpaidOrder(node);
        passUntil("the order has its reply", traffic::isOver);
        cluster.time.pass(Market.DEADLINE.plus(RESEND_AFTER));
        assertThat(await(node.machine.state(key)).timers())
                .as("overdue in a sound cluster")
                .isEmpty();
    }

    private static boolean hasNoTimers(MemoryDisk disk) {
        List<Tuple> log = disk.tuples().stream()
                .filter(tuple -> !Market.BELL.equals(tuple.key()))
                .toList();
        return log.stream().filter(tuple -> tuple.isFact("timer.set")).count()
                == log.stream()
                        .filter(tuple -> tuple.isFact("timer.fired") || tuple.isFact("timer.cancelled"))
                        .count();
    }

    private void passUntil(String what, BooleanSupplier holds) {
        assertThat(passesUntil(holds, PATIENCE)).as(what).isTrue();
    }

    private boolean passesUntil(BooleanSupplier holds, Duration limit) {
        Instant end = cluster.time.now().plus(limit);
        while (!holds.getAsBoolean() && cluster.time.now().isBefore(end)) {
            cluster.time.pass(Duration.ofMillis(200));
        }
        return holds.getAsBoolean();
    }

    private <T> T await(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        passUntil("a stage has completed", future::isDone);
        return future.join();
    }

    /** Under the names of the first programme. */
    private List<Json> accountsIn(Machine machine) {
        return await(Gathering.inOrder(Market.ACCOUNTS.stream().map(machine::state))).stream()
                .map(state -> Json.parse(
                        state.toJson().toString().replace("sums", "totals").replace("charges", "fees")))
                .toList();
    }

    private void audit(List<Json> accounts) {
        Logs logs = new Logs(cluster.disks);
        LogAudit ofLogs = new LogAudit(logs, seen);
        ofLogs.eachTupleIsInThePartitionOfItsKey();
        ofLogs.whatWasForwardedArrivedOnceAndInOrder();
        ofLogs.eachLogIsSoundAndHasDeliveredAll();
        cluster.trimmable.forEach(disk -> new TrimAudit(disk, seen).whatIsKeptGivesTheStateOfTheWholeLog());
        ofLogs.theBellRangOnceForTheWholeMachine();
        cluster.readers.eachFactCameInOrder(cluster.disks);
        ReplyAudit ofReplies = new ReplyAudit(logs, traffic, seen);
        ofReplies.eachReplyIsTrue();
        ofReplies.noInterventionMissedItsRequest();
        ofReplies.oneNodesWritesToOneKeyKeepTheirOrder();
        ofReplies.quiescenceCoveredAllThatCameBefore();
        DeadlineAudit ofDeadlines = new DeadlineAudit(logs, traffic, cluster.absences, hold, seen);
        ofDeadlines.eachWasDecidedByWhenItsFactWasTaken();

        Rig rig = new Rig();
        Machine oneLog = rig.machine(Market.PROGRAMME)
                .controller(Market.fees(cluster.time, random.split()))
                .start(stepped.system);
        try {
            List<Emission> facts = logs.all()
                    .filter(logged -> logged.type().startsWith("in."))
                    .map(logged -> logged.tuple().emission())
                    .toList();
            stepped.await(oneLog.emit(null, facts, null));
            stepped.await(oneLog.quiescence());
            ofLogs.bindsWroteWhatTheyDoIn(rig.disk.tuples());
            assertThat(accounts).as("the totals").isEqualTo(accountsIn(oneLog));
        } finally {
            stepped.kill(oneLog);
        }
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public String toString() {
        return settings;
    }
}
