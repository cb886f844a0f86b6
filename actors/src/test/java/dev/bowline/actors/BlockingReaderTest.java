package dev.bowline.actors;

import static dev.bowline.actors.Rig.PATIENCE_SECONDS;
import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.persistence.internal.SqliteStore;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Named readers whose calls block, on real threads. */
class BlockingReaderTest {
    private static final Programme EMPTY = Programme.parse("{pipeline: m}");

    private final Rig rig = new Rig();
    private final BlockingQueue<String> calls = new LinkedBlockingQueue<>();
    private final CountDownLatch release = new CountDownLatch(1);

    /** It blocks on the key {@code slow}. */
    private final NamedReader reader = NamedReader.of("mailer", delivery -> {
        calls.add(delivery.key() + " " + delivery.fact().type());
        if ("slow".equals(delivery.key())) {
            release.await();
        }
    });

    private String nextCall() throws InterruptedException {
        return calls.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    @Test
    void aCallThatHangsHoldsUpNoOtherKeyAndIsInterruptedUnderItsObservation() throws InterruptedException {
        CompletableFuture<Observation.Context> failed = new CompletableFuture<>();
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onError(Observation.Context context) {
                failed.complete(context);
            }
        });
        try (Machine machine = rig.machine(EMPTY)
                .observations(observations)
                .reader(reader.concurrency(2).timeout(Duration.ofSeconds(5)))
                .start(SYSTEM)) {
            await(machine.emit(fact("slow", "one"), fact("slow", "two")));
            assertThat(nextCall()).isEqualTo("slow one");
            await(machine.emit(fact("quick", "one")));
            assertThat(nextCall()).isEqualTo("quick one");

            rig.clock.advance(Duration.ofSeconds(5));

            assertThat(await(failed).getError()).isInstanceOf(InterruptedException.class);
            assertThat(await(failed).getName()).isEqualTo("bowline.reader");
        }
    }

    @Test
    void aStandbyGoesOnFromTheCallThatEndedInTheGrace(@TempDir Path data) throws InterruptedException {
        MachineBuilder builder = rig.machine(EMPTY, "journal.when-locked = standby", "stop-grace = 1m")
                .stores(SqliteStore::forWriting)
                .dataDirectory(data)
                .reader(reader);
        Machine first = builder.start(SYSTEM);
        await(first.emit(fact("slow", "one"), fact("other", "one")));
        try (Machine standby = builder.start(SYSTEM)) {
            assertThat(nextCall()).isEqualTo("slow one");
            CompletionStage<?> stopped = first.stop();
            // The second question comes after the stop has begun to wait for the call.
            await(first.bookmarks());
            await(first.bookmarks());
            assertThat(stopped).isNotDone();
            release.countDown();
            await(standby.started());

            assertThat(nextCall()).isEqualTo("other one");
        }
        assertThat(calls).isEmpty();
    }

    @Test
    void aCallThatOutlastsTheGraceIsMadeAgain() throws InterruptedException {
        try (Machine machine = rig.machine(EMPTY).reader(reader).start(SYSTEM)) {
            await(machine.emit(fact("slow", "one")));
            assertThat(nextCall()).isEqualTo("slow one");
        }
        try (Machine machine = rig.machine(EMPTY).reader(reader).start(SYSTEM)) {
            await(machine.started());
            assertThat(nextCall()).isEqualTo("slow one");
        }
    }
}
