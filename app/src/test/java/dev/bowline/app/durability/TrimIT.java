package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One process writes, another trims again and again, and a third backs up, until the first two are killed. */
class TrimIT {
    private static final int ORDERS_PER_ROUND = 300;

    @TempDir
    Path scratch;

    /** For a child JVM: {@code DATA} trims all of the shop's log for ever. */
    static final class Trimmer {
        private Trimmer() {}

        public static void main(String[] arguments) {
            while (true) {
                System.out.println(
                        "trimmed " + Journals.in(Path.of(arguments[0])).trim(Shop.ID, Duration.ZERO));
            }
        }
    }

    @Test
    void everyReceiptHoldsAndEveryOrderShipsOnce() throws Exception {
        Path data = scratch.resolve("data");
        Random random = new Random(1);
        List<String> lines = new ArrayList<>();
        for (int round = 0; round < Integer.getInteger("bowline.kills", 2); round++) {
            // It begins with the last orders that have a receipt, which must get the same again.
            int first = Math.max(0, receiptsIn(lines).size() - ORDERS_PER_ROUND);
            try (Child writer = new Child(scratch, List.of(), Shop.class, data, first, Integer.MAX_VALUE, 4)) {
                writer.await("receipt", 2 * ORDERS_PER_ROUND);
                FutureTask<Integer> drained = new FutureTask<>(writer::finish);
                new Thread(drained).start();
                try (Child trimmer = new Child(scratch, List.of(), Trimmer.class, data)) {
                    trimmer.await("trimmed", 2);
                    Cli.run("backup", "--data", data, "--to", scratch.resolve("copy" + round))
                            .succeeded();
                    trimmer.await("trimmed", 1 + random.nextInt(3));
                    // It is killed at whatever step it has come to when this has been read.
                    Cli.run("explain", "--data", data).succeeded();
                    assertThat(trimmer.isAlive()).as(trimmer.errors()).isTrue();
                }
                writer.kill();
                assertThat(drained.get()).as(writer.errors()).isEqualTo(128 + 9);
                lines.addAll(writer.lines());
            }
            Cli.run("verify", "--data", data).succeeded();
        }
        int orders = receiptsIn(lines).size() + ORDERS_PER_ROUND;
        try (Child writer = new Child(scratch, List.of(), Shop.class, data, orders - 2 * ORDERS_PER_ROUND, orders, 4)) {
            assertThat(writer.finish()).as(writer.errors()).isZero();
            lines.addAll(writer.lines());
        }

        assertThat(lines).noneMatch(line -> line.startsWith("failed"));
        assertThat(receiptsIn(lines)).hasSize(orders);
        assertThat(lines.stream().filter(line -> line.startsWith("sent")).distinct())
                .hasSize(orders);
        try (Machine machine = Bowline.machine(Shop.ID).dataDirectory(data).start()) {
            assertThat(machine.firstOffset().toCompletableFuture().get()).isPositive();
            assertThat(machine.overview(null).toCompletableFuture().get().types())
                    .containsEntry("order.placed", (long) orders)
                    .containsEntry("order.shipped", (long) orders);
        }
    }

    /** An order that got two different receipts counts twice. */
    private static Set<String> receiptsIn(List<String> lines) {
        return lines.stream().filter(line -> line.startsWith("receipt")).collect(Collectors.toSet());
    }
}
