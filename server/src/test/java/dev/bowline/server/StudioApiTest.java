package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the studio's page asks of a machine. Each test has keys of its own. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StudioApiTest {
    private static final String STUDIO = "/api/machines/shop/studio/";

    @TempDir
    static Path folder;

    private static Machine shop;
    private static Client server;

    @BeforeAll
    static void start() {
        shop = Bowline.machine("shop")
                .programme(Programme.parse(StateApiTest.PROGRAMME))
                .dataDirectory(folder)
                .start();
        server = new Client(Server.of(shop).port(0).start());
    }

    @AfterAll
    static void stop() {
        server.close();
        shop.close();
    }

    private static long emit(String key, String type, int times) {
        return shop.emit(Collections.nCopies(times, Emission.fact(key, type, Map.of("n", 1))))
                .toCompletableFuture()
                .join()
                .firstOffset();
    }

    private static JsonObject ask(String question) {
        return server.get(STUDIO + question).json();
    }

    private static JsonObject part(JsonObject overview, String name) {
        return overview.path("parts").asArray().stream()
                .map(Json::asObject)
                .filter(part -> name.equals(part.text("part")))
                .findFirst()
                .orElseThrow();
    }

    private static Stream<String> column(Json rows, String name) {
        return rows.asArray().stream().map(row -> row.asObject().text(name));
    }

    @Test
    void aRowSaysWhatALoadOrTheMachineDidToTheState() {
        Json change = Json.parse("{\"from\": \"old\", \"keeps\": {\"a\": \"a\", \"b\": \"c\"}, \"retests\": true}");
        assertThat(Stream.of(
                                new Emission(
                                        Kind.KNOT_DEFINED,
                                        null,
                                        JsonObject.of("id", "new", "strategy", "own")
                                                .with("change", change)),
                                Emission.fact("x", "sys.retest", Map.of("knotId", "new")),
                                Emission.fact(null, "sys.lapsed", Map.of("through", 7, "bindId", "thank")))
                        .map(emission -> Gist.of(emission.at(9))))
                .containsExactly(
                        "was old, keeps a and b as c, retests; strategy: own",
                        "knot new is tested under its changed definition",
                        "the once marks of thank up to offset 7 have lapsed");
    }

    @Test
    void theOverviewHasSlotsAndCountsNowAndAtAPastOffset() {
        long placed = emit("then", "a", 1);
        emit("then", "b", 1);
        emit("then", "l", 1);

        JsonObject past = ask("overview?key=then&offset=" + placed);
        assertThat(part(past, "knot:pair").path("holding")).hasToString("{\"filled\":[\"a\"]}");
        assertThat(part(past, "knot:pair").path("acted").asLong()).isZero();
        assertThat(column(past.path("timers"), "knotId")).containsExactly("pair");
        assertThat(column(past.path("waiting").path("items"), "kind")).containsExactly("clew");

        JsonObject now = ask("overview?key=then");
        assertThat(part(now, "knot:pair").has("holding")).isFalse();
        assertThat(part(now, "knot:pair").path("acted").asLong()).isOne();
        assertThat(part(now, "bind:approve").path("holding")).hasToString("{\"filled\":[\"one\"]}");
        assertThat(part(now, "bind:approve").path("waiting").path("barrier").asLong())
                .isOne();
        assertThat(ask("overview?key=then&offset=999999999")).isEqualTo(now);
        server.get(STUDIO + "overview?offset=-1").isRefused(400, "offset");
    }

    @Test
    void rowsGoBackByKeyAndTypeAndSayWhereMoreBegin() {
        long first = emit("rows", "a", 1);
        emit("rows", "b", 1);

        JsonObject all = ask("rows?key=rows");
        assertThat(column(all.path("rows"), "type"))
                .containsExactly("timer.cancelled", "sys.knot.ready", "b", "timer.set", "a");
        assertThat(column(all.path("rows"), "part")).containsExactly("knot:pair", "knot:pair", null, "knot:pair", null);
        assertThat(all.path("earlier").isNull()).isTrue();
        assertThat(ask("rows?key=rows&limit=2").path("earlier").asLong()).isEqualTo(first + 2);
        assertThat(column(ask("rows?key=rows&offset=" + first).path("rows"), "gist"))
                .containsExactly("n: 1");
        assertThat(column(ask("rows?key=rows&type=sys.knot.ready").path("rows"), "gist"))
                .containsExactly("a: {n: 1}, b: {n: 1}");
    }

    @Test
    void aGistIsOneShortLineOfWholeCharacters() {
        assertThat(Gist.of(Emission.fact("k", "t", Map.of("t", "a\nb ")).at(0))).isEqualTo("t: a b ");
        assertThat(Gist.of(
                        Emission.fact("k", "t", Map.of("t", "🪢".repeat(500))).at(0)))
                .isEqualTo("t: " + "🪢".repeat(68) + "…");
    }

    @Test
    void aGistBeginsWithAListsSizeOrFailuresAndKeepsAllOfAProgrammesOwnData() {
        assertThat(gist("service.each", "{'bindId':'b','uid':'b#1','scope':{'a':1},'writes':'w','count':2}"))
                .isEqualTo("b#1 count: 2, scope: {a: 1}");
        assertThat(gist("w", "{'bindId':'b','results':[1,2],'failures':[]}")).isEqualTo("results: [1, 2]");
        assertThat(gist("w", "{'bindId':'b','results':[1,null],'failures':[{'item':7}]}"))
                .isEqualTo("1 of 2 failed, results: [1, null], failures: [{item: 7}]");
        assertThat(gist("w", "{'uid':'u1','serial':5}")).isEqualTo("uid: u1, serial: 5");
    }

    private static String gist(String type, String data) {
        return Gist.of(
                Emission.fact("k", type, Json.parse(data.replace('\'', '"'))).at(0));
    }

    @Test
    void aSearchGivesUpAtItsBoundAndSaysSoButAKeyIsStillFound() {
        long buried = emit("buried", "rare", 1);
        assertThat(ask("keys?containing=urie").path("keys")).hasToString("[\"buried\"]");
        IntStream.range(0, 50).forEach(i -> emit("noise-" + i, "noise", 1000));

        JsonObject rows = ask("rows?type=rare");
        assertThat(rows.path("rows").asArray()).isEmpty();
        assertThat(rows.path("gaveUpAfter").asLong()).isEqualTo(50_000);
        assertThat(rows.path("earlier").asLong()).isEqualTo(buried);
        assertThat(column(ask("rows?type=rare&offset=" + buried).path("rows"), "key"))
                .containsExactly("buried");
        assertThat(ask("rows?key=buried").path("rows").asArray()).hasSize(1);
        assertThat(ask("keys?containing=urie").names()).contains("gaveUpAfter");
        JsonObject latest = ask("keys?limit=2");
        assertThat(latest.path("keys")).hasToString("[\"noise-49\",\"noise-48\"]");
        assertThat(latest.path("tuples").asLong()).isEqualTo(buried + 50_001);
        assertThat(latest.names()).doesNotContain("gaveUpAfter");
    }

    @Test
    void causesAreWholeOrSayThatThereAreMore() {
        long first = emit("caused", "a", 1);
        long second = emit("caused", "b", 1);
        emit("long", "c", 1000);
        emit("long", "c", 1000);
        long ready = emit("long", "c", 500) + 500;

        JsonObject few = ask("causes/" + (second + 1));
        assertThat(few.path("chain").asArray().get(2).path("causes")).isEqualTo(Json.of(List.of(first, second)));
        assertThat(few.path("complete").asBoolean()).isTrue();
        JsonObject many = ask("causes/" + ready);
        assertThat(many.path("chain").asArray()).hasSize(1000);
        assertThat(many.path("chain").asArray().get(999).path("causes").asArray())
                .hasSize(999);
        assertThat(many.path("complete").asBoolean()).isFalse();
        server.get(STUDIO + "causes/999999999").isRefused(404, "999999999");
    }

    @Test
    void aSoundMachineHasNoDefect() {
        assertThat(ask("defect")).hasToString("{\"defect\":null}");
    }

    @Test
    void onlyTwoPastMomentsAreReplayedAtOnce() throws InterruptedException {
        BlockingQueue<CompletableFuture<Void>> held = new LinkedBlockingQueue<>();
        Machine slow = (Machine) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Machine.class}, (self, method, arguments) -> {
                    if (method.getName().equals("overview") && arguments.length == 2) {
                        CompletableFuture<Void> gate = new CompletableFuture<>();
                        held.add(gate);
                        return gate.thenCompose(open -> shop.overview(null, 0));
                    }
                    return method.getName().equals("partitions") ? List.of(self) : method.invoke(shop, arguments);
                });
        try (Client other = new Client(Server.of(slow).port(0).start())) {
            List<CompletableFuture<Client.Answer>> answers = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> other.get(STUDIO + "overview?offset=0"), task -> new Thread(task).start()))
                    .limit(3)
                    .toList();
            List<CompletableFuture<Void>> gates = List.of(held.take(), held.take());

            ((Client.Answer) CompletableFuture.anyOf(answers.toArray(CompletableFuture[]::new))
                            .join())
                    .isRefused(429, "being replayed");
            other.get(STUDIO + "overview").json();
            gates.forEach(gate -> gate.complete(null));

            assertThat(answers).map(answer -> answer.join().status()).containsExactlyInAnyOrder(200, 200, 429);
            CompletableFuture<Client.Answer> next =
                    CompletableFuture.supplyAsync(() -> other.get(STUDIO + "overview?offset=0"));
            held.take().complete(null);
            next.join().json();
        }
    }
}
