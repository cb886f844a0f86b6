package dev.bowline.app.durability;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.FunctionController;
import dev.bowline.membrane.Policy;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import dev.bowline.server.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One abusive key, one dead controller and one stalled reader, in a JVM of 256 MB that healthy orders share with them. */
class MixedLoadIT {
    private static final int ROUNDS = Integer.getInteger("bowline.rounds", 30);
    private static final int ORDERS_PER_ROUND = 1000;
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String PROGRAMME = """
            pipeline: shop
            closes_on: [shipped]
            knots:
              - id: paid
                strategy: deterministic
                wind: { timeout: 1h, collect: [{ as: order, match: order }, { as: payment, match: payment }] }
                condition: order != null && payment != null
              - id: history
                strategy: deterministic
                wind: { reset: never, collect: [{ as: notes, match: note, reduce: append }] }
                condition: notes != null
              - id: cart
                strategy: deterministic
                wind: { collect: [{ as: it, match: cart }] }
                condition: it.skus.all(sku, !(sku in it.banned))
              - { id: query, strategy: deterministic, wind: { collect: [{ as: it, match: query }] }, condition: it != null }
            descriptors:
              - { id: ship, action: operator, on: paid, service: { function: ship, emit: { writes: shipped } } }
              - { id: tell, action: emit, on: history, writes: told }
              - { id: ask, action: operator, on: query, service: { function: dead, emit: { writes: answered } } }
            """;

    /** The child: it prints its address, and a line for each order once that has shipped. */
    public static void main(String[] arguments) {
        Machine machine = Bowline.machine("shop")
                .programme(Programme.parse(PROGRAMME))
                .dataDirectory(Path.of(arguments[0]))
                .function("ship", JsonObject.class, scope -> "post")
                .controller(FunctionController.of("dead", JsonObject.class, scope -> {
                            new Semaphore(0).acquireUninterruptibly();
                            return null;
                        })
                        .withPolicy(Policy.DEFAULT.withTimeout(Duration.ofSeconds(1))))
                .start();
        machine.started().toCompletableFuture().join();
        System.out.println("at " + Server.of(machine).port(0).start().uri());
        machine.facts(0, "shipped")
                .runForeach(shipped -> System.out.println("shipped"), machine.system())
                .toCompletableFuture()
                .join();
    }

    @Test
    void everyHealthyKeyFinishesAndTheJournalRecoversInTheSameHeap(@TempDir Path data) throws Exception {
        try (Child child = new Child(data, List.of(), MixedLoadIT.class, data);
                Socket stalled = new Socket()) {
            URI server = addressOf(child);
            stalled.setReceiveBufferSize(4096);
            stalled.connect(new InetSocketAddress(server.getHost(), server.getPort()));
            stalled.getOutputStream()
                    .write(("GET /api/machines/shop/tuples HTTP/1.1\r\nHost: " + server.getAuthority()
                                    + "\r\nAccept: text/event-stream\r\n\r\n")
                            .getBytes(US_ASCII));
            CompletableFuture<List<String>> abuse =
                    CompletableFuture.supplyAsync(() -> abuse(server), task -> new Thread(task).start());

            for (int round = 0; round < ROUNDS; round++) {
                sendOrders(server, round);
                child.await("shipped", ORDERS_PER_ROUND);
            }

            assertThat(abuse.join()).as(child::errors).anyMatch(reply -> reply.contains("the key hog holds"));
            assertThat(child.isAlive()).as(child::errors).isTrue();
        }

        try (Child child = new Child(data, List.of(), MixedLoadIT.class, data)) {
            sendOrders(addressOf(child), ROUNDS);
            child.await("shipped", (ROUNDS + 1) * ORDERS_PER_ROUND);
        }
        List<String> halted = new ArrayList<>();
        try (Journal journal = Journals.in(data).open("shop")) {
            journal.read(0, null, tuple -> {
                if (tuple.isFact("wave.halted") || tuple.isFact("knot.failed")) {
                    halted.add(tuple.key() + " " + tuple.fact().type());
                }
            });
        }
        assertThat(halted).containsOnly("hog wave.halted", "hog knot.failed");
    }

    private static URI addressOf(Child child) throws IOException {
        child.await("at ", 1);
        return URI.create(child.lines().get(0).substring(3));
    }

    /** Each order comes with a query for the dead controller. What is turned away for now is sent again. */
    private static void sendOrders(URI server, int round) {
        for (String type : List.of("order", "query", "payment")) {
            String key = (type.equals("query") ? "query-" : "order-") + round + "-";
            JsonArray facts = listOf(ORDERS_PER_ROUND, n -> fact(key + n, type, JsonObject.of("amount", n)));
            HttpResponse<String> response;
            do {
                response = post(server, facts);
            } while (response.statusCode() == 429 && !response.body().contains("state-bytes"));
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        }
    }

    /** It asks for an evaluation with no end, and then hoards notes, each of which repeats all those before it. */
    private static List<String> abuse(URI server) {
        JsonObject cart = JsonObject.of("skus", listOf(25_000, n -> n), "banned", listOf(25_000, n -> -n - 1));
        JsonArray notes = listOf(1000, n -> fact("hog", "note", JsonObject.of("text", "x".repeat(1000))));
        assertThat(post(server, listOf(1, n -> fact("hog", "cart", cart))).statusCode())
                .isEqualTo(200);
        return IntStream.range(0, 80).mapToObj(n -> post(server, notes).body()).toList();
    }

    private static JsonObject fact(String key, String type, JsonObject data) {
        return JsonObject.of("key", key, "factType", type).with("data", data);
    }

    private static JsonArray listOf(int size, IntFunction<Object> item) {
        return JsonArray.copyOf(IntStream.range(0, size).mapToObj(item).toList());
    }

    private static HttpResponse<String> post(URI server, JsonArray facts) {
        HttpRequest request = HttpRequest.newBuilder(server.resolve("/api/machines/shop/facts"))
                .POST(HttpRequest.BodyPublishers.ofString(facts.toString()))
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }
}
