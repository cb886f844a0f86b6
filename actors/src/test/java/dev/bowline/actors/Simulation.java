package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.MemoryDisk.Fault;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Trimming;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.stream.javadsl.Sink;

/** One seed: a random programme is fed, mistreated, trimmed and perhaps changed, then left to finish, and its disk is audited. It uses one thread. */
final class Simulation {
    private static final int STEPS = 60;
    private static final int WAITS_MAX = 1000;

    /**
     * All that a run let out.
     *
     * @param journal the bytes of each commit and snapshot
     * @param replies in the order that they came
     */
    record Trace(List<ByteBuffer> journal, List<String> replies, List<UnreliableWorld.Send> sends) {}

    private record Sent(String id, List<Emission> emissions, CompletableFuture<Reply> reply) {}

    private final Rig rig = new Rig();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final SplittableRandom random;
    private final SteppedSystem stepped;
    private final Consumer<String> seen;
    private final RandomProgramme source;
    private final Editions editions;

    /** Whether its loads change more than the wording, so that the audits of one programme do not apply. */
    private final boolean changes;

    private final TrimmableDisk trimmable;
    private final UnreliableWorld world;
    private final Observations observations;
    private final List<Sent> sent = new ArrayList<>();
    private final List<CompletableFuture<Reply>> pending = new ArrayList<>();
    private final List<CompletableFuture<?>> trims = new ArrayList<>();
    private final List<String> replies = new ArrayList<>();
    private Programme programme;
    private Machine machine;

    /** The span that the machine keeps by its settings; null if it keeps all. */
    private Duration keep;

    /** The latest time up to which a trim may have removed waves. */
    private Instant cutoff = Instant.MIN;

    /** {@code seen} is told of each kind of trouble that really occurs. */
    Simulation(long seed, Consumer<String> seen) {
        this.random = new SplittableRandom(seed);
        this.stepped = SteppedSystem.seeded(random.nextLong());
        this.seen = seen;
        this.source = RandomProgramme.ending(random.split());
        this.editions = new Editions(source, random.split());
        this.changes = random.nextBoolean();
        this.trimmable = new TrimmableDisk(rig.disk, () -> stepped.run(random.nextInt(12)), seen);
        this.world = new UnreliableWorld(random.split(), rig.disk, seen);
        this.observations = new Observations(rig.disk, seen);
    }

    Trace run() {
        programme = editions.inForce();
        start();
        try {
            for (int step = 0; step < STEPS; step++) {
                step(step);
                stepped.run(random.nextInt(random.nextInt(4) == 0 ? 150 : 12));
            }
            Map<Receipt, List<Emission>> acknowledged = finish();
            long first = stepped.await(machine.firstOffset());
            List<Tuple> history = stepped.await(machine.history(first).runWith(Sink.seq(), stepped.system));
            stop();
            assertThat(history).isEqualTo(rig.disk.tuples().subList((int) first, rig.disk.size()));
            audit(acknowledged);
            auditTrims();
        } finally {
            stepped.kill(machine);
            stepped.runUntilIdle();
            trimmable.close();
        }
        return new Trace(
                Stream.concat(rig.disk.stored().stream(), rig.disk.snapshots().stream())
                        .map(stored -> ByteBuffer.wrap(stored.bytes()))
                        .toList(),
                replies,
                world.sends());
    }

    private void start() {
        machine = builder(programme).start(stepped.system);
    }

    private MachineBuilder builder(Programme edition) {
        keep = random.nextInt(5) == 0 ? Duration.ofSeconds(random.nextInt(1, 90)) : null;
        return rig.machine(
                        edition,
                        keep == null ? "" : "journal.keep = " + keep.toSeconds() + "s",
                        "journal.restarts-max = 1000",
                        "journal.snapshot-every = " + random.nextInt(1, 2000),
                        "journal.group-tuples = "
                                + anyOf(List.of(1, 5, 60, 1000)).orElseThrow(),
                        "lockstep = " + (random.nextInt(10) == 0))
                .stores(folder -> trimmable.open())
                .controller(world.model())
                .controller(world.atMostOnce())
                .random(random.split())
                .metrics(meters);
    }

    private void stop() {
        stepped.await(machine.stop());
        noteCutoff(keep);
    }

    private void noteCutoff(Duration span) {
        if (span != null) {
            cutoff = Collections.max(List.of(cutoff, rig.clock.now().minus(span)));
        }
    }

    private void step(int step) {
        switch (random.nextInt(29)) {
            case 0, 1, 2, 3, 4, 5 -> send("id" + step, source.submission());
            case 6 -> IntStream.range(0, 5).forEach(n -> send("id" + step + "." + n, source.submission()));
            case 7 -> anyOf(sent).ifPresent(earlier -> send(earlier.id(), earlier.emissions()));
            case 8, 9 -> world.answerOne();
            case 10, 11 -> rig.clock.advance(Duration.ofSeconds(random.nextInt(70)));
            case 12 -> rig.disk.arm(random.nextBoolean() ? Fault.WRITE_LOST : Fault.WRITE_LANDED, 1);
            case 13 -> rig.disk.arm(anyOf(List.of(Fault.values())).orElseThrow(), random.nextInt(1, 3));
            case 14 -> restart(step);
            case 15 -> follow(machine.cancel(source.key()));
            case 16 ->
                anyTuple(".request", tuple -> true)
                        .ifPresent(request -> follow(machine.retry(request.key(), uid(request))));
            case 17 ->
                anyTuple(
                                ".request",
                                tuple -> "caller".equals(tuple.fact().data().text("via")))
                        .ifPresent(request -> follow(machine.respond(request.key(), uid(request), "yes")));
            case 18 ->
                anyTuple(".failed", tuple -> true)
                        .ifPresent(failure -> follow(machine.dismiss(failure.key(), failure.offset())));
            case 19, 20 -> ask();
            case 21 -> readGauges();
            case 22, 23 -> trim(step);
            case 24 -> {
                if (changes) {
                    restart(step);
                }
            }
            case 25 -> follow(random.nextBoolean() ? machine.forget(source.key()) : machine.cancel(source.key()));
            default -> stepped.await(machine.bookmarks());
        }
    }

    private void send(String id, List<Emission> emissions) {
        follow(machine.emit(id, emissions));
        sent.add(new Sent(id, emissions, pending.get(pending.size() - 1)));
    }

    private void follow(CompletionStage<Receipt> submitted) {
        int index = pending.size();
        pending.add(Rig.reply(submitted)
                .thenApply(reply -> {
                    replies.add(index + ": " + reply);
                    if (reply instanceof Reply.Unknown unknown
                            && unknown.reason().contains("the disk failed")
                            && inboxDepth() > 0) {
                        seen.accept("failed write with submissions behind it");
                    }
                    return reply;
                })
                .toCompletableFuture());
    }

    private double inboxDepth() {
        return meters.find("bowline.inbox.depth").gauges().stream()
                .mapToDouble(gauge -> gauge.value())
                .sum();
    }

    private void ask() {
        List<Sent> before = List.copyOf(sent);
        observations.ask(
                machine,
                source.key(),
                () -> before.stream()
                        .mapToLong(earlier -> earlier.reply().join() instanceof Receipt receipt
                                ? receipt.firstOffset() + receipt.count()
                                : 0)
                        .max()
                        .orElse(0));
    }

    private void readGauges() {
        stepped.runUntilIdle();
        observations.read(Gauges.of(meters), rig.clock.now());
    }

    /** By the machine, or as another process would. Its steps are mixed with the machine's, and it may die at any. */
    private void trim(int step) {
        Duration span = Duration.ofSeconds(anyOf(List.of(0, 0, 20, 100)).orElseThrow());
        noteCutoff(span);
        boolean dies = random.nextInt(3) == 0;
        trimmable.killTrimAfter(dies ? random.nextInt(14) : -1);
        if (random.nextInt(3) > 0) {
            trims.add(machine.trim(span).toCompletableFuture());
        } else {
            try {
                trimAtRest(rig.clock.now().minus(span));
            } catch (RuntimeException e) {
                trims.add(CompletableFuture.failedFuture(e));
            }
        }
        if (dies && random.nextBoolean()) {
            stepped.run(random.nextInt(100));
            restart(step);
        }
    }

    private void trimAtRest(Instant upTo) {
        try (JournalReader journal = new JournalReader("rig", trimmable.open(), null)) {
            Trimming.atRest(journal, Strategies.standard(), upTo);
        }
    }

    private void restart(int step) {
        noteCutoff(keep);
        if (random.nextBoolean()) {
            seen.accept("kill");
            int before = replies.size();
            stepped.kill(machine);
            stepped.runUntilIdle();
            if (replies.stream()
                            .skip(before)
                            .filter(reply -> reply.contains("Unknown"))
                            .count()
                    >= 3) {
                seen.accept("kill with three submissions under way");
            }
        } else {
            seen.accept("stop");
            stop();
        }
        stepped.await(machine.termination());
        if (!changes && random.nextInt(4) == 0) {
            programme = source.worded("step " + step);
        }
        if (!changes || random.nextInt(4) == 0 || !startChanged()) {
            start();
        }
        if (random.nextInt(4) == 0) {
            readGauges();
        }
    }

    /** Says whether the next edition was loaded. If it was refused, nothing has been written. */
    private boolean startChanged() {
        stepped.runUntilIdle();
        int commits = rig.disk.stored().size();
        Editions.Edition edition = editions.changed();
        MachineBuilder builder = builder(edition.programme());
        editions.someIds(edition).forEach(builder::allowDroppingStateOf);
        editions.someKnotIds(edition).forEach(builder::retest);
        machine = builder.start(stepped.system);
        try {
            stepped.await(machine.started());
        } catch (MachineException e) {
            assertThat(e.problem()).as("%s", e).isEqualTo(MachineException.Problem.WOULD_DROP_STATE);
            stepped.await(machine.termination().exceptionally(failure -> null));
            assertThat(rig.disk.stored()).as("after a refused load").hasSize(commits);
            seen.accept("load refused");
            return false;
        }
        editions.loaded(edition);
        programme = edition.programme();
        edition.edits().forEach(seen);
        return true;
    }

    /** Ends the faults, sends again whatever has an unknown fate, and lets all requests and deadlines run out. */
    private Map<Receipt, List<Emission>> finish() {
        rig.disk.mend();
        trimmable.killTrimAfter(-1);
        world.mend();
        pending.forEach(stepped::await);
        for (Sent submission : List.copyOf(sent)) {
            if (submission.reply().join() instanceof Reply.Unknown) {
                seen.accept("unknown fate");
                send(submission.id(), submission.emissions());
                assertThat(stepped.await(sent.get(sent.size() - 1).reply())).isInstanceOf(Receipt.class);
            }
        }
        int before;
        do {
            before = rig.disk.size();
            rig.clock.advance(Duration.ofHours(1));
            settle();
        } while (rig.disk.size() > before);
        ask();
        readGauges();

        Map<String, Receipt> receipts = new HashMap<>();
        Map<Receipt, List<Emission>> acknowledged = new HashMap<>();
        for (Sent submission : sent) {
            if (submission.reply().join() instanceof Reply.Refused refused) {
                assertThat(refused.machineEnded()).as("%s", refused).isTrue();
            }
            if (submission.reply().join() instanceof Receipt receipt) {
                assertThat(receipts.computeIfAbsent(submission.id(), id -> receipt))
                        .isEqualTo(receipt);
                assertThat(acknowledged.computeIfAbsent(receipt, first -> submission.emissions()))
                        .isEqualTo(submission.emissions());
            }
        }
        return acknowledged;
    }

    /** Runs until nothing is runnable, and moves the clock, until no answer is outstanding. */
    private void settle() {
        CompletableFuture<?> quiet = machine.quiescence().toCompletableFuture();
        stepped.runUntilIdle();
        for (int waits = 0; !quiet.isDone() && waits < WAITS_MAX; waits++) {
            rig.clock.advance(Duration.ofSeconds(10));
            stepped.runUntilIdle();
        }
        stepped.await(quiet);
    }

    private void audit(Map<Receipt, List<Emission>> acknowledged) {
        Audit audit = new Audit(rig.disk);
        audit.offsetsAreDense();
        audit.inputsAreExactly(acknowledged);
        audit.eachOpeningHasOneFinalAnswer();
        if (!changes) {
            audit.randomProgrammeWasObeyed(world.sends(), seen);
        }
        audit.loadsAndErasuresWereSound(seen);
        audit.nothingIsSentTwiceInSilence(world.sends());
        audit.wavesAreThePureCores(observations::afterWave);
        observations.assertAllWereTrue();
        audit.snapshotsEqualReplay();
        audit.aBareLogReadsAlike();
        audit.theLastSnapshotHasEverything(trimmable.checkpoints);

        rig.disk.struck().forEach(fault -> seen.accept(fault.name()));
        if (rig.disk.snapshotsLoaded() > 0) {
            seen.accept("start from a snapshot");
        }
        for (Tuple tuple : rig.disk.tuples()) {
            if (tuple.kind() == Kind.FACT) {
                seen.accept(tuple.fact().type().replaceFirst("^b\\d", "bind"));
                Optional.ofNullable(tuple.fact().data().text("cause")).ifPresent(seen);
            }
        }
    }

    private void auditTrims() {
        stepped.runUntilIdle();
        for (CompletableFuture<?> trim : trims) {
            assertThat(trim).isDone();
            if (trim.isCompletedExceptionally()) {
                assertThatThrownBy(trim::join).hasMessageFindingMatch("the disk failed|stopped|store is closed");
            }
        }
        TrimAudit audit = new TrimAudit(trimmable, seen);
        audit.nothingYoungerIsGone(cutoff);
        audit.whatIsKeptGivesTheStateOfTheWholeLog();
        trimAtRest(rig.clock.now());
        audit.nothingElseIsLeft();
        audit.whatIsKeptGivesTheStateOfTheWholeLog();
    }

    private Optional<Tuple> anyTuple(String typeEnding, Predicate<Tuple> wanted) {
        return anyOf(rig.disk.tuples().stream()
                .filter(tuple -> Audit.typeOf(tuple).endsWith(typeEnding) && wanted.test(tuple))
                .toList());
    }

    private <T> Optional<T> anyOf(List<T> choices) {
        return choices.isEmpty() ? Optional.empty() : Optional.of(choices.get(random.nextInt(choices.size())));
    }

    private static String uid(Tuple request) {
        return request.fact().data().text("uid");
    }

    @Override
    public String toString() {
        return source + editions.toString();
    }
}
