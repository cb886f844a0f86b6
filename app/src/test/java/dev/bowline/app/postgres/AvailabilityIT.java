package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.keysOf;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Health.Status;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.WriteAccess;
import dev.bowline.postgres.internal.MachineLock;
import dev.bowline.postgres.internal.Postgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One writer at a time, a standby that takes over, and outages that are outlasted. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AvailabilityIT {
    private static final String STANDBY = "journal.when-locked = standby";
    private static final String IMPATIENT = "journal.lock-timeout = 2s";

    private final String url = Server.newUrl();
    private final Relay relay = new Relay(url);
    private final List<Machine> machines = new ArrayList<>();

    @AfterEach
    void stop() throws IOException {
        relay.close();
        machines.stream().map(Machine::stop).toList().forEach(Orders::await);
    }

    /** It would give up at its first failure that is not an outage. */
    private Machine start(String at, String... settings) {
        Config config = ConfigFactory.parseString("journal.restarts-max = 0\n" + String.join("\n", settings))
                .atKey("bowline")
                .withFallback(Server.settings(at));
        Machine machine =
                Orders.machine(config, Orders.PROGRAMME, new ArrayList<>()).start();
        machines.add(machine);
        return machine;
    }

    private static Status statusOf(Machine machine) {
        return await(machine.health()).logs().get(0).status();
    }

    private static void awaitStatus(Machine machine, Status wanted) {
        for (Status status; (status = statusOf(machine)) != wanted; ) {
            assertThat(status).isNotIn(Status.FAILED, Status.STOPPED);
        }
    }

    private static MachineException endOf(Machine machine) {
        return assertThrows(MachineException.class, () -> await(machine.termination()));
    }

    private Postgres database() {
        return Postgres.of(ConfigFactory.load(Server.settings(url)).getConfig("bowline.journal"), Optional.empty());
    }

    @Test
    void aStandbyWritesNothingUntilTheWriterStops() {
        try (MachineLock writer = MachineLock.exclusive(database(), "orders")) {
            Machine standby = start(url, STANDBY);

            assertThat(statusOf(standby)).isEqualTo(Status.STANDBY);
            assertThat(assertThrows(SubmissionException.class, () -> await(standby.emit(placed("a"))))
                            .reply())
                    .isInstanceOf(Reply.Overloaded.class);
            assertThat(Server.query(url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"))
                    .isEmpty();

            writer.close();
            await(standby.started());
            await(standby.emit(placed("b")));
            assertThat(keysOf(standby, "order.placed")).containsExactly("b");
        }
    }

    @Test
    void aStandbyTakesOverFromAHostThatHasVanishedWhichIsFencedWhenItComesBack() {
        Machine writer = start(relay.url(), IMPATIENT);
        await(writer.emit(placed("a")));
        Machine standby = start(url, STANDBY);

        relay.freeze();
        await(standby.started());
        await(standby.emit(paid("a")));
        await(standby.quiescence());
        awaitStatus(writer, Status.UNAVAILABLE);
        relay.mend();

        assertThat(endOf(writer).problem()).isEqualTo(MachineException.Problem.FENCED);
        assertThat(keysOf(standby, "order.shipped")).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriterThatIsBackTooLateFindsTheOthersCommitsThoughTheLockIsFree(boolean areTrimmed) {
        Machine old = start(relay.url());
        await(old.emit(placed("a")));
        relay.cut();
        try (Machine next = start(url, STANDBY)) {
            await(next.started());
            if (areTrimmed) {
                await(next.emit(placed("b")));
                await(next.trim(Duration.ZERO));
            }
        }
        relay.mend();

        assertThat(endOf(old)).hasMessageContaining("another writer has taken over");
    }

    @Test
    void afterARestartOfTheServerTheWriterHasItsLockAgain() {
        Machine writer = start(url);
        await(writer.emit(placed("a")));
        Machine standby = start(url, STANDBY);

        Server.crash();
        awaitStatus(standby, Status.UNAVAILABLE);
        awaitStatus(standby, Status.STANDBY);
        awaitStatus(writer, Status.READY);

        assertThatThrownBy(() -> start(url)).isInstanceOf(JournalInUseException.class);
        await(writer.emit(placed("b")));
        assertThat(keysOf(writer, "order.placed")).containsExactly("a", "b");
    }

    @Test
    void aLockWhoseSessionIsEndedIsTakenAgain() {
        Machine writer = start(url);
        await(writer.started());

        Server.dropLocks(url);
        while (Server.query(url, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'")
                .isEmpty()) {
            assertThat(statusOf(writer)).isNotEqualTo(Status.FAILED);
        }

        assertThatThrownBy(() -> start(url)).isInstanceOf(JournalInUseException.class);
        awaitStatus(writer, Status.READY);
    }

    /** The read would otherwise wait for minutes, which is past this test's patience. */
    @Test
    void aCallThatASilentServerHasCaughtFailsAsOneThatMayBeTriedAgain() {
        Machine machine = start(relay.url(), IMPATIENT);
        String digest = machine.blobs().put(new byte[] {1});

        relay.freeze();

        assertThatThrownBy(() -> machine.blobs().get(digest)).isInstanceOf(StorageUnavailableException.class);
        relay.mend();
        assertThat(machine.blobs().get(digest)).containsExactly(1);
    }

    @Test
    void aMachineWaitsAtItsStartAndItsStreamsOutlastAnOutage() {
        relay.cut();
        Machine machine = start(relay.url());
        CompletionStage<List<Tuple>> followed =
                machine.facts(0, "order.placed").take(2).runWith(Sink.seq(), machine.system());
        CompletionStage<Receipt> first = machine.emit(placed("a"));
        assertThat(statusOf(machine)).isEqualTo(Status.UNAVAILABLE);
        relay.mend();
        await(first);

        relay.cut();
        awaitStatus(machine, Status.UNAVAILABLE);
        CompletionStage<Receipt> second = machine.emit(placed("b"));
        relay.mend();

        await(second);
        assertThat(await(followed)).extracting(Tuple::key).containsExactly("a", "b");
    }

    @Test
    void aServerThatHangsGives503AndDoesNotHoldUpAStop() {
        Machine machine = start(relay.url(), IMPATIENT);
        await(machine.emit(placed("a")));
        try (dev.bowline.server.Server http =
                dev.bowline.server.Server.of(machine).port(0).start()) {
            relay.freeze();

            assertThat(send(
                            http,
                            "api/machines/orders/facts",
                            "{\"key\": \"a\", \"factType\": \"note\", \"data\": {}}"))
                    .isEqualTo(503);
            assertThat(send(http, "api/machines/orders/blobs/" + "0".repeat(64), ""))
                    .isEqualTo(503);
            assertThat(send(http, "health", "")).isEqualTo(503);
            assertThat(send(http, "health/live", "")).isEqualTo(200);
        }
        await(machine.stop());
        assertThat(statusOf(machine)).isEqualTo(Status.STOPPED);
    }

    private static int send(dev.bowline.server.Server http, String path, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(http.uri() + path))
                .method(body.isEmpty() ? "GET" : "POST", HttpRequest.BodyPublishers.ofString(body));
        return await(HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .build()
                        .sendAsync(request.build(), HttpResponse.BodyHandlers.discarding()))
                .statusCode();
    }

    @Test
    void whatWaitingCannotMendIsAnError() {
        assertThatThrownBy(() -> start(url, "journal.password-env = NOT_SET")).hasMessageContaining("NOT_SET");
        assertThatThrownBy(() -> start(url, "journal.password-env = PATH"))
                .hasMessageContaining("password authentication failed");

        relay.cut();
        Machine waiting = start(relay.url().replace("/postgres?", "/absent?"));
        relay.mend();
        assertThat(endOf(waiting)).hasMessageContainingAll("cannot start", "\"absent\" does not exist");
    }

    @Test
    void aSingleProcessAndAClusterKeepEachOtherOut() {
        String far = "pekko://bowline@" + "a-long-name.".repeat(6) + ":2551";
        try (MachineLock one = MachineLock.shared(database(), "orders", "one", sql -> {});
                MachineLock two = MachineLock.shared(database(), "orders", far, sql -> {})) {
            assertThat(one.otherHolders()).containsExactly(MachineLock.label(far));

            CompletableFuture<WriteAccess.State> lost = new CompletableFuture<>();
            CompletableFuture<WriteAccess.State> back = new CompletableFuture<>();
            one.watch(state -> (state instanceof WriteAccess.Held ? back : lost).complete(state));
            Server.execute(
                    url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'one'");
            assertThat(await(lost)).isInstanceOf(WriteAccess.Unreachable.class);
            await(back);

            assertThat(two.otherHolders()).containsExactly("one");
            assertThatThrownBy(() -> start(url)).hasMessageContaining("is being written by a cluster");
        }
        start(url);
        assertThatThrownBy(() -> MachineLock.shared(database(), "orders", "one", sql -> {})
                        .refuseIfTaken())
                .isInstanceOf(JournalInUseException.class);
    }

    /** An earlier release, which may still be running, takes this key. */
    @Test
    void theLockHasTheKeyThatItAlwaysHad() throws SQLException {
        try (Sql earlier = new Sql(Server.connect(url), IllegalStateException::new)) {
            earlier.execute(
                    "SELECT pg_advisory_lock(hashtextextended(concat(current_schema(), ' bowline orders'), 0))");

            assertThatThrownBy(() -> start(url)).isInstanceOf(JournalInUseException.class);
        }
    }
}
