package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.kill;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.config.Programme;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Request;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.SqlCommits;
import dev.bowline.persistence.internal.SqliteStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A running machine whose log is trimmed. */
class RetentionTest {
    private static final Programme SHOP = Programme.parse("""
            pipeline: shop
            descriptors:
              - {id: charge, when: {order: order}, service: {instruction: charge}, writes: charged}
              - id: pair
                when: {a: a, b: b}
                condition: a != null && b != null
                wind: {timeout: 30s, expires_as: lapsed}
                writes: paired
            """);

    @TempDir
    Path data;

    private final Rig rig = new Rig();
    private final Clerk clerk = new Clerk();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

    /** Run before each method of the store that has this name, and after it with "after" before the name. */
    private final Map<String, Runnable> hooks = new ConcurrentHashMap<>();

    private MachineBuilder machine(Programme programme, String... settings) {
        return rig.machine(programme, settings)
                .dataDirectory(data)
                .metrics(meters)
                .stores(this::hooked);
    }

    private Machine start(String... settings) {
        return machine(SHOP, settings).controller(clerk).start(SYSTEM);
    }

    private CommitStore hooked(MachineFolder folder) {
        SqliteStore store = SqliteStore.forWriting(folder);
        return (CommitStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {CommitStore.class, SqlCommits.class},
                (proxy, method, arguments) -> {
                    try {
                        Optional.ofNullable(hooks.remove(method.getName())).ifPresent(Runnable::run);
                        Object result = method.invoke(store, arguments);
                        Optional.ofNullable(hooks.remove("after " + method.getName()))
                                .ifPresent(Runnable::run);
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static List<String> typesKept(Machine machine) {
        return await(machine.history(await(machine.firstOffset())).runWith(Sink.seq(), SYSTEM)).stream()
                .filter(tuple -> tuple.kind() == Kind.FACT)
                .map(tuple -> tuple.fact().type())
                .toList();
    }

    private Trim trimFromOutside() {
        return Journals.in(data).trim("rig", Duration.ZERO);
    }

    @Test
    void requestsGoOutWholeAfterTwoTrimsAndARestart() throws InterruptedException {
        Request open;
        Request failed;
        try (Machine machine = start()) {
            await(machine.emit(Emission.fact("failed", "order", Map.of("item", "lamp"))));
            failed = clerk.next().request();
            await(machine.cancel("failed"));
            await(machine.trim(Duration.ZERO));
            await(machine.emit(Emission.fact("open", "order", Map.of("item", "desk"))));
            open = clerk.next().request();
            assertThat(await(machine.trim(Duration.ZERO)).commits()).isOne();
            kill(machine);
        }
        try (Machine machine = start()) {
            Clerk.Job resent = clerk.next();
            resent.finish("done");
            await(machine.quiescence());
            trimFromOutside();
            await(machine.retry("failed", failed.uid()));
            Clerk.Job retried = clerk.next();
            retried.finish("done");
            await(machine.quiescence());

            assertThat(List.of(resent.request(), retried.request()))
                    .map(request -> List.of(request.scope(), request.idempotencyKey()))
                    .containsExactly(
                            List.of(open.scope(), open.idempotencyKey()),
                            List.of(failed.scope(), failed.idempotencyKey()));
            assertThat(failed.scope().toString()).contains("lamp");
            assertThat(typesKept(machine)).containsOnlyOnce("charged");
        }
    }

    @Test
    void idsBookmarksClewsAndTimersOutliveTheirCommits() {
        Bookmark mark = new Bookmark("file", 1, JsonObject.of("line", 7));
        List<Receipt> receipts;
        try (Machine machine = start()) {
            receipts = List.of(
                    await(machine.emit("first", List.of(fact("paired", "a")), mark)),
                    await(machine.emit("second", List.of(fact("late", "a")))));
            kill(machine);
        }
        long end = trimFromOutside().firstOffset();
        try (Machine machine = start()) {
            assertThat(await(machine.emit("first", List.of(fact("paired", "a")), mark)))
                    .isEqualTo(receipts.get(0));
            assertThat(await(machine.emit("second", List.of(fact("late", "a")))))
                    .isEqualTo(receipts.get(1));
            assertThat(await(machine.bookmarks())).containsExactly(Map.entry("file", mark));
            assertThat(await(machine.emit(fact("paired", "b"))).firstOffset()).isEqualTo(end);
            rig.clock.advance(Duration.ofSeconds(30));
            await(machine.quiescence());

            assertThat(typesKept(machine)).containsOnlyOnce("paired", "lapsed");
        }
    }

    @Test
    void aCommitThatWasWrittenInSpiteOfAnErrorAndThenTrimmedStillHasItsEffect() throws InterruptedException {
        try (Machine machine = start()) {
            await(machine.started());
            hooks.put("after append", () -> {
                trimFromOutside();
                throw new IllegalStateException("the disk failed");
            });

            assertThat(await(Rig.reply(machine.emit(fact("k", "order"))))).isInstanceOf(Reply.Unknown.class);

            clerk.next().finish("done");
            await(machine.quiescence());
            assertThat(typesKept(machine)).containsExactly("charged");
        }
    }

    @Test
    void aStandbyTakesOverALogWithNoCommitLeft() {
        try (Machine first = start()) {
            feed(first, "k", "a");
            try (Machine standby = start("journal.when-locked = standby", "journal.keep = 1d")) {
                await(first.trim(Duration.ZERO));
                kill(first);
                await(standby.started());
                feed(standby, "k", "b");

                assertThat(typesKept(standby)).startsWith("b").contains("paired");
                assertThat(await(standby.trim(Duration.ZERO)).commits()).isOne();
            }
        }
    }

    @Test
    void aStartThatATrimOvertakesBeginsAgain() {
        try (Machine machine = start()) {
            feed(machine, "k", "a");
            kill(machine);
        }
        hooks.put("stream", this::trimFromOutside);
        try (Machine machine = start("journal.restarts-max = 0")) {
            feed(machine, "k", "b");

            assertThat(typesKept(machine)).startsWith("b").contains("paired");
        }
    }

    @Test
    void theSettingTrimsAnIdleMachineAndTriesAgainAfterAFailure() throws InterruptedException {
        Semaphore begun = new Semaphore(0);
        try (Machine machine = start("journal.keep = 4h")) {
            long noted = await(machine.emit(fact("k", "noted"))).firstOffset();
            hooks.put("beginTrim", () -> {
                begun.release();
                throw new IllegalStateException("the disk failed");
            });

            rig.clock.advance(Duration.ofMinutes(1));
            begun.acquire();
            // Trims take turns, so this one ends after the machine's own.
            assertThat(await(machine.trim(Duration.ofDays(1))).commits()).isZero();
            assertThat(meters.get("bowline.trim.failures").counter().count()).isOne();

            rig.clock.advance(Duration.ofHours(4));
            assertThat(await(machine.trim(Duration.ofDays(1)))).isEqualTo(new Trim(0, 0, 0, noted + 1, List.of()));

            await(machine.emit(fact("k", "noted")));
            rig.clock.advance(Duration.ofMinutes(59));
            await(machine.quiescence());
            assertThat(meters.get("bowline.trim.age").gauge().value()).isEqualTo(59 * 60);
            rig.clock.advance(Duration.ofMinutes(181));
            assertThat(await(machine.trim(Duration.ofDays(1)))).isEqualTo(new Trim(0, 0, 0, noted + 2, List.of()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "-1d", "on"})
    void theSettingMustBeASpanWithItsUnit(String value) {
        assertThatThrownBy(() -> start("journal.keep = " + value)).hasMessageContaining("journal.keep");
    }

    @Test
    void itNamesAKnotWithNoCodecOrNoStrategyAndAJournalOfAnotherKind() {
        for (boolean saves : List.of(false, true)) {
            try (Machine machine = machine(Counting.PROGRAMME)
                    .strategy("counting", (id, config) -> new Counting(3, saves, () -> {}))
                    .start(SYSTEM)) {
                feed(machine, "k", "tick");
                if (!saves) {
                    assertThatThrownBy(() -> await(machine.trim(Duration.ZERO)))
                            .hasMessageContainingAll("counter", "no codec");
                }
                assertThatThrownBy(this::trimFromOutside).hasMessageContainingAll("counter", "strategy is missing");
                assertThat(await(machine.firstOffset())).isZero();
            }
        }
        try (Machine machine = rig.machine(SHOP).controller(clerk).start(SYSTEM)) {
            assertThatThrownBy(() -> await(machine.trim(Duration.ZERO)))
                    .hasMessageContaining("not in SQLite or PostgreSQL");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"by the machine", "beside it", "at rest"})
    void noByteOfAForgottenKeyIsLeftInTheFolder(String how) throws IOException, InterruptedException {
        String key = "customer-4711";
        String address = "12 Secret Lane";
        try (Machine machine = start("journal.snapshot-every = 1")) {
            for (String each : List.of("before", key, "after")) {
                Map<String, String> data = Map.of("address", each.equals(key) ? address : "1 Public Square");
                await(machine.emit(Emission.fact(each, "order", data), Emission.fact(each, "a", data)));
                clerk.next();
            }
            await(machine.trim(Duration.ZERO));
            await(machine.emit(Emission.fact(key, "noted", Map.of("text", address.repeat(5000)))));
            assertThat(allThatIsStored()).contains(key, address);
            await(machine.forget(key));
            if (how.equals("at rest")) {
                kill(machine);
            }

            assertThat(how.equals("by the machine") ? await(machine.trim(Duration.ZERO)) : trimFromOutside())
                    .extracting(Trim::commits)
                    .isEqualTo(2L);

            assertThat(allThatIsStored()).contains("1 Public Square").doesNotContain(key, address);
        }
        assertThat(allThatIsStored()).doesNotContain(key, address);
    }

    /** The folder's bytes, and all that can be inflated from any place in them. */
    private String allThatIsStored() throws IOException {
        StringBuilder text = new StringBuilder();
        for (File file : requireNonNull(data.resolve("rig").toFile().listFiles())) {
            try {
                byte[] bytes = Files.readAllBytes(file.toPath());
                text.append(new String(bytes, ISO_8859_1));
                for (int at = 0; at + 1 < bytes.length; at++) {
                    if (bytes[at] == 0x78 && bytes[at + 1] == 1) {
                        text.append(inflated(bytes, at));
                    }
                }
            } catch (NoSuchFileException partial) {
                // It has become the snapshot.
            }
        }
        return text.toString();
    }

    private static String inflated(byte[] bytes, int from) {
        byte[] out = new byte[1 << 16];
        Inflater inflater = new Inflater();
        inflater.setInput(bytes, from, bytes.length - from);
        try {
            inflater.inflate(out);
        } catch (DataFormatException e) {
            // What came before the fault counts.
        } finally {
            inflater.end();
        }
        return new String(out, ISO_8859_1);
    }
}
