package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.core.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which programme a cluster runs while its nodes come and go. */
class DeployIT extends OnACluster {
    private static final String NEWER = Orders.PROGRAMME.replace("Approve it", "Look twice");
    private static final String NARROWED =
            Orders.PROGRAMME.replace("match: order.placed }", "match: order.placed, field: id }");

    private static List<String> instructions(Machine machine) {
        return Orders.log(machine).stream()
                .filter(tuple -> tuple.kind() == Kind.DESCRIPTOR_DEFINED
                        && "ask".equals(tuple.payload().text("id")))
                .map(tuple -> tuple.payload()
                        .path("operator")
                        .path("service")
                        .path("instruction")
                        .asString())
                .toList();
    }

    private static void awaitDefinitionsOfAsk(Machine machine, int count) {
        await(machine.tuples(0)
                .filter(tuple -> tuple.kind() == Kind.DESCRIPTOR_DEFINED
                        && "ask".equals(tuple.payload().text("id")))
                .take(count)
                .run(machine.system()));
    }

    private Machine running(String programme) {
        return running(programme, "worker");
    }

    /** Only a worker runs the partition. */
    private Machine running(String programme, String role) {
        Machine machine =
                start(node("pekko.cluster.roles = [" + role + "]"), 1, programme, "bowline.cluster.role = worker");
        await(machine.started());
        return machine;
    }

    @Test
    void aLaterProgrammeStaysInForceForAsLongAsANodeRunsIt() {
        Machine old = running(Orders.PROGRAMME);
        Machine upgraded = running(NEWER);
        old.close();
        assertThat(instructions(upgraded)).containsExactly("Approve it", "Look twice");

        Machine straggler = running(Orders.PROGRAMME);
        Machine bystander = running(NEWER, "front");
        upgraded.close();
        assertThat(instructions(straggler)).containsExactly("Approve it", "Look twice");

        bystander.close();
        awaitDefinitionsOfAsk(straggler, 3);
        assertThat(instructions(straggler)).containsExactly("Approve it", "Look twice", "Approve it");
    }

    @Test
    void aClusterThatIsRestartedOnAnEarlierProgrammeRunsIt() {
        for (String programme : List.of(Orders.PROGRAMME, NEWER)) {
            running(programme);
            shutDown();
        }

        assertThat(instructions(running(Orders.PROGRAMME))).containsExactly("Approve it", "Look twice", "Approve it");
    }

    @Test
    void aNodeWhoseProgrammeWouldDropStateIsRefusedAndTakesNothing() {
        Machine old = running(Orders.PROGRAMME);
        await(old.emit(placed("a")));

        Machine refused = start(node(), 1, NARROWED);

        assertThatThrownBy(() -> await(refused.started()))
                .hasFieldOrPropertyWithValue("problem", MachineException.Problem.WOULD_DROP_STATE)
                .hasMessageContainingAll("cannot start on this node", "paid");
        assertThatThrownBy(() -> await(refused.termination())).isInstanceOf(MachineException.class);
        assertThat(await(old.emitAndAwait(paid("a"), Orders.PATIENCE, "order.shipped"))
                        .type())
                .isEqualTo("order.shipped");
    }

    @Test
    void aProgrammeThatComesAgainAfterARollbackIsTriedAgain() {
        for (String programme : List.of(Orders.PROGRAMME, NARROWED)) {
            running(programme);
            shutDown();
        }
        await(running(Orders.PROGRAMME).emit(placed("a")));

        assertThatThrownBy(() -> running(NARROWED)).hasMessageContaining("would drop state");
        shutDown();
        assertThatThrownBy(() -> running(NARROWED)).hasMessageContaining("would drop state");
    }

    @Test
    void theOldestNodeIsGivenNoPartitionWhileItCannotStartAndHoldsUpNoOther() {
        Server.execute(
                url,
                "CREATE ROLE shut_out LOGIN CONNECTION LIMIT 0 PASSWORD '" + System.getenv("BOWLINE_DB_PASSWORD")
                        + "'");
        String shutOut = url.replaceFirst("user=\\w+", "user=shut_out");
        Machine waiting = start(node(), 4, Orders.PROGRAMME, "bowline.journal.url = \"" + shutOut + "\"");
        Machine orders = start(node(), 4, Orders.PROGRAMME);

        await(orders.emit(IntStream.range(0, 20).mapToObj(n -> placed("k" + n)).toList()));

        assertThat(Orders.keysOf(orders, "order.placed")).hasSize(20);
        assertThat(waiting.started()).isNotDone();
    }

    @Test
    void stateThatComesAfterANodeHasPassedKeepsItsProgrammeUntilItIsDone() {
        Machine old = running(Orders.PROGRAMME);
        Machine next = running(NARROWED.replace("Approve it", "Look twice"));
        await(old.emit(placed("a")));
        old.close();

        assertThat(instructions(next)).containsExactly("Approve it");
        Health health;
        do {
            health = await(next.health());
        } while (!health.ready());
        assertThat(health.logs().get(0).reason()).contains("keeps the programme", "would drop state");

        await(next.emitAndAwait(paid("a"), Orders.PATIENCE, "order.shipped"));
        awaitDefinitionsOfAsk(next, 2);
        assertThat(instructions(next)).containsExactly("Approve it", "Look twice");
    }
}
