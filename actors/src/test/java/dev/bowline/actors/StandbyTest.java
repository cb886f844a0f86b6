package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.failureOf;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Health.Status;
import dev.bowline.config.Programme;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import dev.bowline.persistence.internal.MachineFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A second machine on a data folder waits for the first, and none starts empty beside its own history. */
class StandbyTest {
    @TempDir
    Path data;

    private final AtomicInteger controllersStarted = new AtomicInteger();

    private MachineBuilder machine(String id, String whenLocked) {
        return Bowline.machine(id)
                .programme(Programme.parse("{pipeline: m}"))
                .dataDirectory(data)
                .controller(new Idle())
                .settings(ConfigFactory.parseString("bowline.journal.when-locked = " + whenLocked));
    }

    private static Status statusOf(Machine machine) {
        return await(machine.health()).logs().get(0).status();
    }

    @Test
    void aStandbyTurnsSubmissionsAwayUntilItTakesOver() {
        Machine first = machine("m", "standby").start(SYSTEM);
        feed(first, "a", "before");
        try (Machine second = machine("m", "standby").start(SYSTEM)) {
            CompletionStage<List<Tuple>> followed =
                    second.facts(0, "before", "during", "after").take(2).runWith(Sink.seq(), SYSTEM);

            assertThat(await(reply(second.emit(fact("a", "during"))))).isInstanceOf(Reply.Overloaded.class);
            assertThat(await(reply(second.cancel("a")))).isInstanceOf(Reply.Overloaded.class);
            assertThat(statusOf(second)).isEqualTo(Status.STANDBY);
            assertThat(await(first.health()).ready()).isTrue();
            assertThat(controllersStarted).hasValue(1);

            first.close();
            await(second.started());
            feed(second, "a", "after");

            assertThat(await(followed)).extracting(tuple -> tuple.fact().type()).containsExactly("before", "after");
            assertThat(statusOf(first)).isEqualTo(Status.STOPPED);
            assertThat(statusOf(second)).isEqualTo(Status.READY);
            assertThat(controllersStarted).hasValue(2);
        }
    }

    @Test
    void aStandbyThatHasStoppedNeverTakesTheLock() {
        try (Machine first = machine("m", "refuse").start(SYSTEM)) {
            Machine second = machine("m", "standby").start(SYSTEM);
            second.close();
            assertThat(failureOf(second.started()).problem()).isEqualTo(MachineException.Problem.STOPPED);
            await(first.started());
        }
        machine("m", "refuse").start(SYSTEM).close();
        assertThat(controllersStarted).hasValue(2);
    }

    @Test
    void aStandbyDoesNotWaitForAFolderThatHasBeenMoved() throws IOException {
        Machine first = machine("m", "refuse").start(SYSTEM);
        try (Machine second = machine("m", "standby").start(SYSTEM)) {
            MachineFolder.of(data, "m").retire("it was moved");
            first.close();

            assertThat(failureOf(second.started())).hasMessageContaining("it was moved");
            assertThat(statusOf(second)).isEqualTo(Status.FAILED);
        }
        assertThatThrownBy(() -> machine("m", "standby").start(SYSTEM)).isInstanceOf(JournalInUseException.class);
    }

    @Test
    void theBackupOfAPartitionedMachineIsNotTakenForAnEmptyFolder() {
        machine("m~0", "refuse").start(SYSTEM).close();

        assertThatThrownBy(() -> machine("m", "refuse").start(SYSTEM)).hasMessageContaining("bowline restore");
        assertThat(data.resolve("m")).doesNotExist();
    }

    @Test
    void anUnknownChoiceIsRefused() {
        assertThatThrownBy(() -> machine("m", "wait").start(SYSTEM))
                .hasMessageContainingAll("bowline.journal.when-locked", "refuse or standby");
    }

    private final class Idle implements Controller {
        @Override
        public String name() {
            return "idle";
        }

        @Override
        public void start(ControllerContext context) {
            controllersStarted.incrementAndGet();
        }

        @Override
        public boolean claims(Request request) {
            return false;
        }

        @Override
        public CompletionStage<Answer> discharge(Request request) {
            return new CompletableFuture<>();
        }
    }
}
