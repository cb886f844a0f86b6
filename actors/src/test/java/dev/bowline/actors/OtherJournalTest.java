package dev.bowline.actors;

import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.feed;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.persistence.testkit.PersistenceTestKitPlugin;
import org.apache.pekko.persistence.testkit.PersistenceTestKitSnapshotPlugin;
import org.apache.pekko.persistence.testkit.javadsl.PersistenceTestKit;
import org.apache.pekko.persistence.testkit.query.javadsl.PersistenceTestKitReadJournal;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A machine on Pekko Persistence plugins that are not Bowline's. */
class OtherJournalTest {
    private static final Path RESOURCES = Path.of(System.getProperty("bowline.root"), "actors/src/test/resources");

    private final ActorSystem<Void> host = ActorSystem.create(
            Behaviors.empty(),
            "other",
            PersistenceTestKitPlugin.config()
                    .withFallback(PersistenceTestKitSnapshotPlugin.config())
                    .withFallback(ConfigFactory.load()));

    @TempDir
    Path data;

    @AfterEach
    void shutDown() {
        host.terminate();
    }

    private MachineBuilder elsewhere(Programme programme) {
        return Bowline.machine("elsewhere")
                .programme(programme)
                .dataDirectory(data)
                .settings(ConfigFactory.parseString("""
                        bowline.journal {plugin = "%s", snapshot-plugin = "%s", query-plugin = "%s", snapshot-every = 1}
                        """.formatted(
                                PersistenceTestKitPlugin.PluginId(),
                                PersistenceTestKitSnapshotPlugin.PluginId(),
                                PersistenceTestKitReadJournal.Identifier())));
    }

    @Test
    void aMachineResumesFromAnotherPluginsEvents() {
        MachineBuilder builder =
                elsewhere(Counting.PROGRAMME).strategy("counting", (id, config) -> new Counting(3, true, () -> {}));
        try (Machine machine = builder.start(host)) {
            feed(machine, "a", "tick", "tick");
        }
        try (Machine machine = builder.start(host)) {
            feed(machine, "a", "tick");

            assertThat(await(machine.history(2).runWith(Sink.seq(), host)))
                    .extracting(Audit::typeOf)
                    .containsExactly("tick", "tick", "tick", "sys.knot.ready", "counted");
        }
        assertThat(data).isEmptyDirectory();
    }

    /** The file has a line for each commit that the first release wrote as it ran the conformance folder. */
    @Test
    void eventsOfVersionOneStayAsTheyAreAndStillGiveCauses() throws IOException {
        Path folder = RESOURCES.resolve("conformance/order-join");
        List<Object> old = Files.readAllLines(RESOURCES.resolve("order-join-version-1.base64")).stream()
                .<Object>map(Base64.getDecoder()::decode)
                .toList();
        List<Tuple> expected = Files.readAllLines(folder.resolve("expected.jsonl")).stream()
                .map(line -> Tuple.fromJson(Json.parse(line)))
                .toList();
        PersistenceTestKit.create(host).persistForRecovery("bowline|elsewhere", old);

        for (int start = 0; start < 2; start++) {
            try (Machine machine = elsewhere(Programme.load(folder)).start(host)) {
                // The log has left this key with stock, so its request has causes in both formats.
                await(machine.emit(
                        Rig.fact("b", "order.placed"),
                        Emission.fact("b", "payment.received", Map.of("status", "captured", "amount", 1))));
                List<Tuple> log = Probes.logOf(machine);

                assertThat(log.subList(0, expected.size())).isEqualTo(expected);
                for (Tuple tuple : log) {
                    CauseFinder bare = new CauseFinder(Strategies.standard(), tuple.offset());
                    log.forEach(bare::accept);
                    assertThat(await(machine.causes(tuple.offset())))
                            .as("causes of %s", tuple)
                            .isEqualTo(bare.chain());
                }
                Tuple request = log.stream()
                        .skip(expected.size())
                        .filter(tuple -> tuple.isFact("service.request"))
                        .findFirst()
                        .orElseThrow();
                assertThat(await(machine.causes(request.offset())))
                        .anyMatch(step -> step.tuple().isFact("stock.reserved")
                                && step.tuple().offset() < expected.size());
                assertThat(await(machine.explain("a")).activity())
                        .filteredOn(activity -> activity.id().equals("ship"))
                        .extracting(Reading.Activity::acted)
                        .containsExactly(2L);
            }
        }
        assertThat(PersistenceTestKit.create(host)
                        .persistedInStorage("bowline|elsewhere")
                        .subList(0, old.size())
                        .toArray())
                .isEqualTo(old.toArray());
    }
}
