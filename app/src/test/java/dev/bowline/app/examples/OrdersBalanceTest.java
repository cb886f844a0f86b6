package dev.bowline.app.examples;

import static dev.bowline.app.examples.Trial.await;
import static dev.bowline.app.examples.Trial.example;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens, and in whatever order, the depot and the bank end up with each cent that came in exactly once. */
class OrdersBalanceTest {
    private static final Programme ORDERS = Programme.load(example("orders"));
    private static final int STEPS = 300;
    private static final int STEPS_PER_KEY = 10;

    private record Effect(String function, String key, BigDecimal amount) {}

    private record Held(Request request, CompletableFuture<Answer> answer) {}

    /** The depot and the bank. They act when a request reaches them, whether or not their answer is ever heard. */
    private static final class World implements Controller {
        /** By idempotency key. */
        final Map<String, Effect> effects = new ConcurrentHashMap<>();

        private final List<Held> held = new CopyOnWriteArrayList<>();
        private final Set<String> seen = ConcurrentHashMap.newKeySet();

        @Override
        public String name() {
            return "world";
        }

        @Override
        public boolean claims(Request request) {
            return request.function().isPresent();
        }

        /** A third of the requests can be met only at a second attempt. */
        @Override
        public CompletionStage<Answer> discharge(Request request) {
            if (!seen.add(request.uid()) || request.uid().hashCode() % 3 != 0) {
                Json money = request.asker().equals("ship") ? request.scope().path("order") : request.scope();
                effects.put(
                        request.idempotencyKey(),
                        new Effect(
                                request.asker(),
                                Objects.requireNonNull(request.key()),
                                money.path("amount").asDecimal()));
            }
            CompletableFuture<Answer> answer = new CompletableFuture<>();
            held.add(new Held(request, answer));
            return answer;
        }

        List<Held> unanswered() {
            held.removeIf(call -> call.answer().isDone());
            return held.stream()
                    .sorted(Comparator.comparing(call -> call.request().uid()))
                    .toList();
        }

        void answer(Held call) {
            boolean isDone = effects.containsKey(call.request().idempotencyKey());
            call.answer().complete(isDone ? Answer.result("done") : Answer.failed(Cause.ERROR, "not now"));
        }
    }

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final World world = new World();
    private final TestMachine orders =
            kit.start(Bowline.machine("orders").programme(ORDERS).controller(world));
    private final Random random = new Random();

    /** For each key, the amount of each payment. */
    private final Map<String, Map<String, BigDecimal>> payments = new HashMap<>();

    private final Map<String, BigDecimal> prices = new HashMap<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyCentIsShippedForOrRefundedOnce(long seed) {
        random.setSeed(seed);
        for (int step = 0; step < STEPS; step++) {
            act("order-" + (step / STEPS_PER_KEY + random.nextInt(3)));
            kit.advance(Duration.ZERO);
        }
        finish();

        payments.forEach((key, received) -> assertThat(sum(effectsOn(key).map(Effect::amount)))
                .as(
                        "%s received %s, and led to %s",
                        key, received, effectsOn(key).toList())
                .isEqualByComparingTo(sum(received.values().stream())));
        List<Effect> parcels = world.effects.values().stream()
                .filter(effect -> effect.function().equals("ship"))
                .toList();
        assertThat(parcels).hasSizeBetween(5, world.effects.size() - 5).allSatisfy(parcel -> {
            assertThat(payments).containsKey(parcel.key());
            assertThat(parcel.amount()).isEqualByComparingTo(prices.get(parcel.key()));
        });
        assertThat(parcels)
                .extracting(Effect::key)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(
                        facts("order.rejected").map(Tuple::key).toList());
        assertThat(facts("knot.failed")).isEmpty();
        assertThat(facts("bind.rejected")).isEmpty();
    }

    private void act(String key) {
        switch (random.nextInt(40)) {
            case 0 -> orders.restart();
            case 1 -> await(orders.machine().cancel(key).exceptionally(nothingOpen -> null));
            case 2, 3, 4 -> kit.advance(Duration.ofMinutes(random.nextInt(20)));
            case 5, 6, 7, 8 ->
                any(facts("service.request")
                                .filter(request -> key.equals(request.key()))
                                .toList())
                        .ifPresent(this::retry);
            case 9, 10, 11, 12 -> any(approvals()).ifPresent(this::review);
            case 13, 14, 15, 16, 17, 18, 19, 20, 21 -> any(world.unanswered()).ifPresent(world::answer);
            default ->
                orders.emit(Stream.generate(() -> fact(key))
                        .limit(1 + random.nextInt(3))
                        .toArray(Emission[]::new));
        }
    }

    /** An order, perhaps a second one, or one of the key's four payments. */
    private Emission fact(String key) {
        BigDecimal amount = BigDecimal.valueOf(1 + random.nextInt(8), 2).multiply(BigDecimal.valueOf(9_999));
        if (random.nextInt(3) == 0) {
            prices.putIfAbsent(key, amount);
            return Emission.fact(key, "order.placed", Map.of("customer", "c", "amount", amount));
        }
        String id = "p" + random.nextInt(4);
        BigDecimal paid =
                payments.computeIfAbsent(key, unused -> new HashMap<>()).computeIfAbsent(id, unused -> amount);
        return Emission.fact(key, "payment.received", Map.of("id", id, "amount", paid));
    }

    /** A person retries all that can be retried, until nothing waits. */
    private void finish() {
        kit.advance(Duration.ofMinutes(30));
        for (int round = 0; round < 4; round++) {
            facts("service.request").forEach(this::retry);
            approvals().forEach(this::review);
            for (int left = STEPS; left > 0 && !world.unanswered().isEmpty(); left--) {
                world.answer(world.unanswered().get(0));
                kit.advance(Duration.ZERO);
            }
        }
        assertThat(orders.reading()).matches(Reading::finished);
    }

    private void retry(Tuple request) {
        String uid = request.fact().data().path("uid").asString();
        await(orders.machine().retry(request.key(), uid).exceptionally(answered -> null));
        kit.advance(Duration.ZERO);
    }

    private List<Reading.Unanswered> approvals() {
        return orders.reading().unanswered().stream()
                .filter(request -> request.status() == Reading.Status.AWAITS_CALLER)
                .toList();
    }

    private void review(Reading.Unanswered request) {
        await(orders.machine().respond(request.key(), request.uid(), Map.of("approved", random.nextInt(3) > 0)));
        kit.advance(Duration.ZERO);
    }

    private <T> Optional<T> any(List<T> choices) {
        return choices.isEmpty() ? Optional.empty() : Optional.of(choices.get(random.nextInt(choices.size())));
    }

    private Stream<Tuple> facts(String factType) {
        return orders.log().stream().filter(tuple -> tuple.isFact(factType));
    }

    private Stream<Effect> effectsOn(String key) {
        return world.effects.values().stream().filter(effect -> effect.key().equals(key));
    }

    private static BigDecimal sum(Stream<BigDecimal> amounts) {
        return amounts.reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
