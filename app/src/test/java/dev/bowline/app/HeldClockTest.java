package dev.bowline.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import dev.bowline.actors.Plugin;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.FunctionController;
import dev.bowline.membrane.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class HeldClockTest {
    private static final String ORDERS = """
            pipeline: orders
            knots:
              - id: paid
                strategy: deterministic
                wind: { timeout: 30m, collect: [{ as: order, match: placed }, { as: payment, match: payment }] }
                condition: order != null && payment != null
            descriptors:
              - { id: ship, action: operator, on: paid, service: { function: ship, emit: { writes: shipped } } }
            """;

    @TempDir
    Path folder;

    /** Its first call throws, and its second never returns. */
    public static final class Unreliable implements Plugin {
        @Override
        public List<Controller> controllers(Config settings) {
            AtomicInteger calls = new AtomicInteger();
            return List.of(FunctionController.of("ship", JsonObject.class, scope -> {
                        int call = calls.incrementAndGet();
                        if (call == 1) {
                            throw new IllegalStateException("the depot is shut");
                        } else if (call == 2) {
                            new CountDownLatch(1).await();
                        }
                        return JsonObject.EMPTY;
                    })
                    .withPolicy(Policy.DEFAULT
                            .withRetries(100)
                            .withTimeout(Duration.ofMillis(100))
                            .withBackoff(Duration.ofMillis(2), Duration.ofMillis(2))));
        }
    }

    /** Each of the facts is a type, on one key. */
    private Cli run(String programme, String facts, Object... options) throws IOException {
        Path services = Files.createDirectories(folder.resolve("classes/META-INF/services"));
        Files.writeString(services.resolve(Plugin.class.getName()), Unreliable.class.getName());
        Path file = Files.write(
                Files.createTempFile(folder, "facts", ".jsonl"),
                Stream.of(facts.split(" "))
                        .map(type -> "{\"key\": \"a\", \"factType\": \"" + type + "\", \"data\": {}}")
                        .toList());
        return Cli.run(Stream.of(
                        List.of("run", Files.writeString(folder.resolve("pipeline.yaml"), programme)),
                        List.of("--data", folder.resolve("data"), "--classpath", folder.resolve("classes")),
                        facts.isEmpty() ? List.of() : List.of("--facts", file),
                        List.of(options))
                .flatMap(List::stream)
                .toArray());
    }

    private List<Tuple> log() {
        return Cli.log(folder.resolve("data"));
    }

    private List<String> logged(String... types) {
        return log().stream()
                .flatMap(tuple -> Stream.of(types).filter(tuple::isFact))
                .toList();
    }

    @Test
    void aDeadlineFiresAtItsTimeAndBeforeTheFactsOfThatRun() throws IOException {
        run(ORDERS, "placed", "--now", "2001-01-01").succeeded();
        run(ORDERS, "", "--now", "2001-01-01T01:29:59.999+01:00").succeeded();
        assertThat(logged("knot.expired")).isEmpty();

        run(ORDERS, "payment", "--now", "2001-01-01T00:30:00Z").succeeded();
        assertThat(logged("knot.expired", "payment", "shipped")).containsExactly("knot.expired", "payment");
    }

    @Test
    void aScheduleFiresOnceForWhatItMissedAndTheRunEnds() throws IOException {
        String nightly = """
                pipeline: nightly
                inputs: [{ id: night, writes: night.fell, cron: "0 2 * * *" }]
                """;
        run(nightly, "", "--now", "2001-01-01").succeeded();
        assertThat(logged("night.fell")).isEmpty();

        assertThat(run(nightly, "", "--now", "2001-01-11").succeeded().out())
                .contains("1 x night.fell [night]: {due: \"2001-01-10T02:00:00Z\", missed: 9}")
                .contains("next at 2001-01-11T02:00:00Z", " finished, ");
    }

    @Test
    void whatAnswersMakeDueFiresBeforeTheFactsAndBeforeTheEnd() throws IOException {
        String monthly = """
                pipeline: monthly
                descriptors:
                  - { id: start, when: { signed: signed }, service: { compute: "'2001-01-01'" }, writes: billed }
                  - { id: wait, when: { last: billed }, wind: { until: "timestamp(last.result) + duration('240h')", expires_as: due } }
                  - { id: bill, when: { due: due }, service: { compute: "string(timestamp(due.last.result) + duration('240h'))" }, writes: billed }
                """;
        run(monthly, "signed", "--now", "2001-04-11").succeeded();
        assertThat(logged("billed")).hasSize(1 + 10);

        run(monthly, "visit", "--now", "2001-07-20").succeeded();
        assertThat(logged("billed", "visit")).hasSize(1 + 20 + 1).endsWith("visit");
    }

    @Test
    void backoffAndTimeoutsTakeRealTime() throws IOException {
        run(ORDERS, "placed payment", "--now", "2001-01-01").succeeded();
        assertThat(logged("shipped", "service.failed")).containsExactly("shipped");
        assertThat(logged("membrane.retry", "membrane.redelivered")).hasSizeGreaterThanOrEqualTo(2);
        // The log's time has stood still meanwhile.
        run(ORDERS, "", "--now", "2001-01-01").succeeded();
    }

    @Test
    void anEarlierTimeIsRefusedBeforeAnythingIsWritten() throws IOException {
        run(ORDERS, "placed", "--now", "2001-01-02").succeeded();
        List<Tuple> before = log();
        run(ORDERS.replace("shipped", "sent"), "payment", "--now", "2001-01-01")
                .failed(2, "--now: 2001-01-01T00:00:00Z is before 2001-01-02T00:00:00Z");
        assertThat(log()).isEqualTo(before);
    }

    @Test
    void goingBackToTheComputersClockIsWarnedOf() throws IOException {
        assertThat(run(ORDERS, "").succeeded().err()).doesNotContain("--now");
        assertThat(run(ORDERS, "").succeeded().err()).doesNotContain("--now");
        run(ORDERS, "placed", "--now", "9000-01-01").succeeded();
        assertThat(run(ORDERS, "").succeeded().err())
                .contains("warning: the log has reached 9000-01-01T00:00:00Z", "add --now 9000-01-01T00:00:00Z");
        assertThat(logged("knot.expired")).isEmpty();
    }

    @Test
    void aTimeThatCannotBeReadIsRefused() throws IOException {
        run(ORDERS, "", "--now", "2001-01-01T09:00:00").failed(2, "--now: ", "it has no offset");
        run(ORDERS, "", "--now", "tomorrow").failed(2, "--now: \"tomorrow\" is not a timestamp");
        assertThat(folder.resolve("data")).doesNotExist();
    }
}
