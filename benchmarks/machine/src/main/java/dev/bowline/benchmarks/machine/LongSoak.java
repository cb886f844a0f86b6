package dev.bowline.benchmarks.machine;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Runs the {@link Soak} with ten million keys on the real clock, and prints a line for each million. */
public final class LongSoak {
    private static final int STEPS = 10;
    private static final int BATCHES = 2000;
    private static final int BATCH_KEYS = 500;

    /** What is kept is a span of time, so the levels compare only at a steady rate. */
    private static final int KEYS_PER_SECOND = 20_000;

    private static final double MIB = 1 << 20;

    private LongSoak() {}

    public static void main(String[] arguments) throws IOException {
        System.out.printf(
                Locale.ROOT,
                "%d cores, Java %s, a heap of %.0f MiB%n%n%10s %10s %10s %10s %10s %16s%n",
                Runtime.getRuntime().availableProcessors(),
                Runtime.version(),
                Runtime.getRuntime().maxMemory() / MIB,
                "Keys",
                "Disk, MiB",
                "Heap, MiB",
                "State, MiB",
                "Keys/s",
                "Worst wait, ms");
        Path data = Files.createTempDirectory("bowline-soak-");
        try (Soak soak = new Soak(data, true, builder -> builder)) {
            for (int i = 0; i < STEPS; i++) {
                AtomicLong due = new AtomicLong(System.nanoTime());
                Soak.Step step = soak.step(BATCHES, BATCH_KEYS, machine -> awaitTurn(due));
                System.out.printf(
                        Locale.ROOT,
                        "%,10d %10.1f %10.1f %10.1f %,10.0f %,16.0f%n",
                        step.keys(),
                        step.diskBytes() / MIB,
                        heapAfterCollection() / MIB,
                        step.stateBytes() / MIB,
                        step.keysPerSecond(),
                        step.worstMillis());
            }
            soak.finish();
            System.out.println("\nEvery result is right.");
        } finally {
            Main.delete(data);
        }
    }

    /** As a full collection left it. A request for one is dropped while native code, such as a trim's deflater, holds an array. */
    private static long heapAfterCollection() {
        GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().equals("G1 Old Generation"))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("the soak needs -XX:+UseG1GC"));
        for (long before = full.getCollectionCount(); full.getCollectionCount() == before; ) {
            System.gc();
        }
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    /** A sender that has fallen a second behind makes up no more than that. */
    private static void awaitTurn(AtomicLong due) {
        long now = System.nanoTime();
        due.set(Math.max(due.get() + 1_000_000_000L * BATCH_KEYS / KEYS_PER_SECOND, now - 1_000_000_000L));
        LockSupport.parkNanos(due.get() - now);
    }
}
