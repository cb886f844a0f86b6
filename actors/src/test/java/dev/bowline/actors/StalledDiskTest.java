package dev.bowline.actors;

import static dev.bowline.actors.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.persistence.internal.CommitStore;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Machines whose disks have stalled share an actor system with one whose disk is well. */
class StalledDiskTest {
    /** More than any pool of a fixed size has threads. */
    private static final int STALLED = Math.max(16, Runtime.getRuntime().availableProcessors()) + 1;

    private final CountDownLatch stuck = new CountDownLatch(STALLED);
    private final CompletableFuture<Void> mended = new CompletableFuture<>();
    private volatile String stalledMethod = "";

    private final List<Machine> stalled = Stream.generate(() -> new Rig()
                    .machine(Probes.PINGS)
                    .stores(folder -> stallable(new MemoryDisk().open()))
                    .start(Rig.SYSTEM))
            .limit(STALLED)
            .toList();

    @AfterEach
    void mend() {
        mended.complete(null);
        stalled.stream().map(Machine::stop).toList().forEach(Rig::await);
    }

    @Test
    void writesThatStallHoldUpNoOtherMachine() throws InterruptedException {
        stall("append");
        List<CompletableFuture<Receipt>> receipts = stalled.stream()
                .map(machine -> machine.emit(Rig.fact("k", "noted")))
                .map(CompletionStage::toCompletableFuture)
                .toList();

        assertThatAnotherMachineWorks();

        assertThat(receipts).noneMatch(CompletableFuture::isDone);
        mended.complete(null);
        assertThat(receipts).allMatch(receipt -> await(receipt).count() == 1);
    }

    @Test
    void journalsThatCannotCloseHoldUpNoOtherMachine() throws InterruptedException {
        stall("close");
        stalled.forEach(Machine::stop);

        assertThatAnotherMachineWorks();
    }

    private void stall(String method) {
        stalled.forEach(machine -> await(machine.started()));
        stalledMethod = method;
    }

    private void assertThatAnotherMachineWorks() throws InterruptedException {
        assertThat(stuck.await(Rig.PATIENCE_SECONDS, TimeUnit.SECONDS))
                .as("each has reached its disk")
                .isTrue();
        Machine healthy = new Rig().machine(Probes.PINGS).start(Rig.SYSTEM);
        assertThat(await(healthy.emit(Rig.fact("k", "noted"))).count()).isOne();
        await(healthy.stop());
    }

    private CommitStore stallable(CommitStore store) {
        return (CommitStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {CommitStore.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals(stalledMethod)) {
                        stuck.countDown();
                        mended.join();
                    }
                    return method.invoke(store, arguments);
                });
    }
}
