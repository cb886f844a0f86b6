package dev.bowline.cluster.internal;

import dev.bowline.actors.Intervention;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.Rig;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** The callers of a simulated cluster, with a record of all that they asked and were told. */
final class Traffic {
    /** Either facts or an intervention. Only facts may lack an id. */
    record Write(String id, List<Emission> facts, Intervention intervention, List<Attempt> attempts) {
        Attempt first() {
            return attempts.get(0);
        }

        List<Reply> replies() {
            return attempts.stream()
                    .map(attempt -> attempt.told().join().value())
                    .toList();
        }
    }

    /** One sending of a write, and how long each log was then. */
    record Attempt(SimulatedNode node, Instant time, List<Integer> logSizes, CompletableFuture<Told<Reply>> told) {
        boolean hasReceipt() {
            return told.isDone() && told.join().value() instanceof Receipt;
        }
    }

    /**
     * An answer, and how long each log was when it came.
     *
     * @param byMember whether it came through a node that had not been downed, and so did not go by old logs
     */
    record Told<T>(T value, List<Integer> logSizes, boolean byMember) {}

    /** A wait for quiescence, which must cover these writes. It is told why it failed, if it did. */
    record Wait(List<Write> earlier, CompletableFuture<Told<Optional<String>>> told) {}

    final List<Write> writes = new ArrayList<>();
    final List<Wait> waits = new ArrayList<>();

    /** The replies, in the order that they came. */
    final List<String> heard = new ArrayList<>();

    private final SimulatedCluster cluster;
    private final SplittableRandom random;
    private int serials;
    private int paymentsToCome;

    Traffic(SimulatedCluster cluster, SplittableRandom random) {
        this.cluster = cluster;
        this.random = random;
    }

    /** One node does one thing, or several at once. */
    void act() {
        SimulatedNode node = anyOf(cluster.living());
        do {
            switch (random.nextInt(14)) {
                case 0, 1 -> emit(node, tour());
                case 2 -> {
                    emit(node, tour());
                    awaitQuiescence(node);
                }
                case 3 -> emit(node, tour(), tour());
                case 4, 5, 6 -> order(node);
                case 7, 8, 9 -> atDesk(node, anyOf(Market.DESKS));
                case 10 -> awaitQuiescence(node);
                case 11 -> emit(node, booking());
                case 12 -> {
                    emit(node, booking());
                    awaitQuiescence(node);
                }
                default -> sendAgain(node);
            }
        } while (random.nextBoolean());
    }

    private Emission tour() {
        String home = account();
        JsonObject route = JsonObject.of("first", account(), "second", account());
        return fact(home, "in.tour", route.with("third", account()).with("home", home));
    }

    /** Its time is long past, or seconds away. */
    private Emission booking() {
        long second = random.nextInt(3) == 0 ? -1 : cluster.time.now().getEpochSecond() + random.nextInt(3);
        List<Integer> parts = random.ints(random.nextInt(4), 0, 9).boxed().toList();
        JsonObject booking = JsonObject.of("seat", "seat" + serials, "parts", parts);
        return fact(
                account(),
                "in.booking",
                booking.with("at", Instant.ofEpochSecond(second).toString()));
    }

    /** Most are paid, through any node, at about the time of their deadline. Until then each holds some kilobytes. */
    private void order(SimulatedNode node) {
        String key = "order" + serials;
        boolean isDirect = random.nextBoolean();
        emit(node, fact(key, isDirect ? "in.order" : "in.invoice", padding(2500)));
        if (random.nextInt(8) > 0) {
            int spread = anyOf(List.of(8, 1000, 7000));
            paymentsToCome++;
            cluster.time.after(Market.DEADLINE.plusMillis(random.nextInt(-spread, spread)), () -> {
                paymentsToCome--;
                if (!cluster.living().isEmpty()) {
                    emit(
                            anyOf(cluster.living()),
                            isDirect
                                    ? fact(key, "in.payment", JsonObject.EMPTY)
                                    : fact(
                                            account(),
                                            "in.remit",
                                            padding(20_000).with("order", key)));
                }
            });
        }
    }

    /** One that nobody pays. It gives its key. */
    String unpaidOrder(SimulatedNode node) {
        String key = "order" + serials;
        emit(node, fact(key, "in.order", JsonObject.EMPTY));
        return key;
    }

    /** A caller may name a request that is long answered, or not yet made. */
    private void atDesk(SimulatedNode node, String desk) {
        long made = cluster.disks.get(Partition.indexOf(desk, cluster.disks.size())).tuples().stream()
                .filter(tuple -> desk.equals(tuple.key()) && tuple.isFact("service.request"))
                .count();
        String uid = "ask#" + (made + random.nextInt(-1, 2));
        switch (random.nextInt(9)) {
            case 0, 1, 2 -> emit(node, fact(desk, "in.question", padding(2500).with("file", "file" + serials)));
            case 3, 4, 5 -> intervene(node, new Intervention.Respond(desk, uid, Json.of(++serials)));
            case 6 -> intervene(node, new Intervention.Retry(desk, uid));
            case 7 -> intervene(node, new Intervention.Forget(desk));
            default -> intervene(node, new Intervention.Cancel(desk));
        }
        if (random.nextBoolean()) {
            atDesk(node, desk);
        }
    }

    private JsonObject padding(int bytesMax) {
        return JsonObject.of("padding", "x".repeat(random.nextInt(random.nextBoolean() ? 10 : bytesMax)));
    }

    private Emission fact(String key, String type, JsonObject data) {
        return Emission.fact(key, type, data.with("serial", ++serials));
    }

    private void emit(SimulatedNode node, Emission... facts) {
        String id = random.nextBoolean() ? "write" + writes.size() : null;
        begin(node, new Write(id, List.of(facts), null, new ArrayList<>()));
    }

    void intervene(SimulatedNode node, Intervention intervention) {
        begin(node, new Write("write" + writes.size(), List.of(), intervention, new ArrayList<>()));
    }

    private void begin(SimulatedNode node, Write write) {
        writes.add(write);
        send(node, write);
    }

    /** A write that has an id and a reply goes again, as a caller that did not hear or like the reply would send it. */
    private void sendAgain(SimulatedNode node) {
        List<Write> settled = writes.stream()
                .filter(write -> write.id() != null && write.first().told().isDone())
                .toList();
        if (!settled.isEmpty()) {
            send(node, anyOf(settled));
        }
    }

    private void send(SimulatedNode node, Write write) {
        CompletionStage<Reply> reply = Rig.reply(
                write.intervention() == null
                        ? node.machine.emit(write.id(), write.facts(), null)
                        : node.machine.intervene(write.id(), write.intervention()));
        int index = writes.indexOf(write);
        reply.thenAccept(value -> heard.add(index + ": " + value));
        write.attempts().add(new Attempt(node, cluster.time.now(), logSizes(), told(node, reply)));
    }

    /** It must cover the node's own writes, and those of others that have their receipts. */
    Wait awaitQuiescence(SimulatedNode node) {
        List<Write> earlier = writes.stream()
                .filter(write ->
                        write.first().node().equals(node) || write.first().hasReceipt())
                .toList();
        Wait wait = new Wait(
                earlier,
                told(
                        node,
                        node.machine
                                .quiescence()
                                .handle((done, problem) ->
                                        Optional.ofNullable(problem).map(Throwable::getMessage))));
        waits.add(wait);
        return wait;
    }

    private <T> CompletableFuture<Told<T>> told(SimulatedNode node, CompletionStage<T> answer) {
        return answer.thenApply(value -> new Told<>(value, logSizes(), !node.isDowned()))
                .toCompletableFuture();
    }

    /** Whether every caller has had its answer, and none has more to do. */
    boolean isOver() {
        return paymentsToCome == 0
                && Stream.concat(
                                writes.stream()
                                        .flatMap(write -> write.attempts().stream())
                                        .map(Attempt::told),
                                waits.stream().map(Wait::told))
                        .allMatch(CompletableFuture::isDone);
    }

    private List<Integer> logSizes() {
        return cluster.disks.stream().map(MemoryDisk::size).toList();
    }

    private String account() {
        return anyOf(Market.ACCOUNTS);
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
