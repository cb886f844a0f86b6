package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Health.Status;
import dev.bowline.config.Programme;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.persistence.internal.CommitStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;

/** Faults that will pass are outlasted by a machine that would give up at its first other failure. */
class OutageTest {
    private static final Programme WORK = Programme.parse("""
            pipeline: work
            knots: [{id: go, strategy: deterministic, wind: {collect: [{as: it, match: go}]}, condition: it != null}]
            descriptors: [{id: work, action: operator, on: go, service: {function: work, emit: {writes: done}}}]
            """);
    private static final Set<String> ALL = Set.of("append", "read", "highest", "loadSnapshot", "saveSnapshot");

    private final Rig rig = new Rig();
    private final AtomicBoolean failsOnce = new AtomicBoolean();
    private volatile Outage outage = new Outage(Set.of());

    /** These methods of the store fail. It is {@code felt} once they have done so several times. */
    private record Outage(Set<String> methods, AtomicInteger faults, CompletableFuture<Boolean> felt) {
        Outage(Set<String> methods) {
            this(methods, new AtomicInteger(), new CompletableFuture<>());
        }

        void strike(String method) {
            if (methods.contains(method)) {
                if (faults.incrementAndGet() == 5) {
                    felt.complete(true);
                }
                throw new StorageUnavailableException("the database is away", new ConnectException());
            }
        }
    }

    private MachineBuilder machine() {
        return rig.machine(WORK, "journal.restarts-max = 0")
                .function("work", JsonObject.class, scope -> {
                    if (failsOnce.getAndSet(false)) {
                        throw new IllegalStateException("no van");
                    }
                    return 1;
                })
                .stores(folder -> {
                    CommitStore store = rig.disk.open();
                    return (CommitStore) Proxy.newProxyInstance(
                            getClass().getClassLoader(), new Class<?>[] {CommitStore.class}, (proxy, method, args) -> {
                                outage.strike(method.getName());
                                return method.isDefault()
                                        ? InvocationHandler.invokeDefault(proxy, method, args)
                                        : method.invoke(store, args);
                            });
                });
    }

    private void endOnceFelt() {
        await(outage.felt());
        outage = new Outage(Set.of());
    }

    @Test
    void aMachineStartsOnceItsStorageIsBack() {
        outage = new Outage(ALL);
        try (Machine machine = machine().start(SYSTEM)) {
            CompletionStage<Receipt> queued = machine.emit(fact("a", "note"));
            await(outage.felt());
            assertThat(await(machine.health()).logs())
                    .containsExactly(new Health.Log("rig", Status.UNAVAILABLE, "the database is away"));

            endOnceFelt();

            assertThat(await(queued).count()).isOne();
            assertThat(await(machine.health()).ready()).isTrue();
        }
    }

    @Test
    void aRunningMachineCarriesOn() {
        try (Machine machine = machine().start(SYSTEM)) {
            feed(machine, "a", "go");
            outage = new Outage(ALL);
            assertThat(await(reply(machine.emit(fact("a", "lost"))))).isInstanceOf(Reply.Unknown.class);
            endOnceFelt();
            feed(machine, "b", "go");
        }
        assertThat(rig.facts("done")).hasSize(2);
    }

    @Test
    void aStopDoesNotWaitForTheOutageToEnd() {
        Machine machine = machine().start(SYSTEM);
        await(machine.started());
        outage = new Outage(ALL);
        await(reply(machine.emit(fact("a", "lost"))));
        CompletionStage<Reply> queued = reply(machine.emit(fact("a", "queued")));

        await(machine.stop());

        assertThat(await(queued)).matches(reply -> reply instanceof Reply.Refused refused && refused.machineEnded());
        assertThat(await(machine.health()).logs().get(0).status()).isEqualTo(Status.STOPPED);
    }

    @Test
    void aStreamResumesWithNoGapOrRepeat() {
        try (Machine machine = machine().start(SYSTEM)) {
            for (int i = 0; i < 10; i++) {
                feed(machine, "a", "go");
            }
            outage = new Outage(Set.of("read"));
            CompletionStage<List<Tuple>> read = machine.history(0).runWith(Sink.seq(), SYSTEM);
            endOnceFelt();

            assertThat(await(read)).isEqualTo(rig.disk.tuples());
        }
    }

    /** A retry does not keep its request's data. */
    @Test
    void aRequestIsReadBackOnceTheJournalIsThere() {
        failsOnce.set(true);
        try (Machine machine = machine().start(SYSTEM)) {
            feed(machine, "a", "go");
            outage = new Outage(Set.of("read"));
            await(machine.retry("a", "work#1"));
            endOnceFelt();
            await(machine.quiescence());
        }
        assertThat(rig.facts("done")).hasSize(1);
    }

    @Test
    void aSnapshotThatCannotBeLoadedJustNowIsWaitedFor() {
        try (Machine machine = machine().start(SYSTEM)) {
            feed(machine, "a", "go", "go", "go");
        }
        outage = new Outage(Set.of("loadSnapshot"));
        try (Machine machine = machine().start(SYSTEM)) {
            endOnceFelt();
            await(machine.started());

            assertThat(rig.disk.lowestRead()).isEqualTo(rig.disk.stored().size());
        }
    }
}
