package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.JsonObject;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The orders example, with its orders in one partition and their customer in the other. */
class ClusterBackupIT extends OnACluster {
    private static final List<String> ORDERS = keysIn(0, "order-");
    private static final String CUSTOMER = keysIn(1, "customer/").get(0);

    @Test
    void aFactThatIsBetweenPartitionsAtTheBackupArrivesOnceAfterTheRestore(@TempDir Path backup)
            throws SQLException, IOException {
        Machine before = start();
        await(before.emit(order(0, 1)));
        await(before.quiescence());
        try (Sql blocker = new Sql(Server.connect(url), IllegalStateException::new)) {
            // The customer's partition must wait for the row that is in the place of its next commit.
            blocker.execute("BEGIN");
            blocker.execute("""
                    INSERT INTO bowline_journal (persistence_id, sequence_number, writer, event_ser_id, event_ser_manifest, event_payload)
                    SELECT 'orders~1', max(sequence_number) + 1, '', 0, '', '' FROM bowline_journal WHERE persistence_id = 'orders~1'""");
            await(before.emit(order(1, 10)));
            await(before.partitions().get(0).facts(0, "sys.forwarded").drop(1).runWith(Sink.head(), before.system()));

            Cli.run("backup", "--data", url, "--to", backup).succeeded();
        }
        assertThat(Cli.run("log", "--data", backup, "--key", CUSTOMER).tuples())
                .filteredOn(tuple -> tuple.isFact("customer.charged"))
                .hasSize(1);
        await(before.emit(order(2, 100)));
        Cli.run("restore", "--data", backup, "--to", url).failed(1, "is being written by");
        shutDown();
        Server.execute(url, deletionInTheManual());

        Cli.run("restore", "--data", backup, "--to", url).succeeded();

        Machine after = start();
        await(after.started());
        await(after.quiescence());
        assertThat(await(after.state(CUSTOMER)).clews().get("account"))
                .isEqualTo(JsonObject.of("orders", 2, "total", 11));
        Cli.run("verify", "--data", url).succeeded();
    }

    private Machine start() {
        return Bowline.machine("orders")
                .programme(Programme.load(Cli.ROOT.resolve("examples/orders")))
                .function("ship", JsonObject.class, scope -> Map.of())
                .function("refund", JsonObject.class, scope -> Map.of())
                .settings(ConfigFactory.parseString("bowline.cluster.partitions = 2"))
                .start(node());
    }

    private static List<Emission> order(int n, int amount) {
        String customer = CUSTOMER.substring("customer/".length());
        return List.of(
                Emission.fact(ORDERS.get(n), "order.placed", Map.of("customer", customer, "amount", amount)),
                Emission.fact(ORDERS.get(n), "payment.received", Map.of("id", "p", "amount", amount)));
    }

    private static List<String> keysIn(int partition, String prefix) {
        return IntStream.range(0, 100)
                .mapToObj(n -> prefix + n)
                .filter(key -> Partition.indexOf(key, 2) == partition)
                .toList();
    }

    private static String deletionInTheManual() throws IOException {
        return Files.readString(Cli.ROOT.resolve("docs/backups.md")).replaceFirst("(?s).*```sql(.*?)```.*", "$1");
    }
}
