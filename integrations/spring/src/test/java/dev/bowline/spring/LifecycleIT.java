package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.get;
import static dev.bowline.spring.Shop.join;
import static dev.bowline.spring.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.spring.Shop.Charged;
import dev.bowline.spring.Shop.Till;
import dev.bowline.spring.internal.Companion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The order of a start and a stop, and what the probes say in between. */
class LifecycleIT {
    @TempDir
    Path data;

    /** Holds a request until the web server has begun to drain. */
    @RestController
    static class Counter implements SmartLifecycle {
        final CompletableFuture<Void> entered = new CompletableFuture<>();
        final CompletableFuture<Void> draining = new CompletableFuture<>();
        private final Machine machine;

        Counter(Machine machine) {
            this.machine = machine;
        }

        @GetMapping("/order")
        String place() {
            entered.complete(null);
            join(draining);
            return order(machine, "late", 3).result(Charged.class).receipt();
        }

        @Override
        public void start() {}

        @Override
        public void stop() {
            draining.complete(null);
        }

        @Override
        public boolean isRunning() {
            return !draining.isDone();
        }

        @Override
        public int getPhase() {
            return DEFAULT_PHASE - 1024;
        }
    }

    /** Notes the machine's state at each step of its own life. */
    static class Witness implements Companion, DisposableBean {
        final List<String> seen = new CopyOnWriteArrayList<>();
        final Map<String, String> failures = new ConcurrentHashMap<>();
        private final Machine machine;

        Witness(Machine machine) {
            this.machine = machine;
        }

        @Override
        public void start() {
            note("start");
        }

        @Override
        public void stop() {
            note("stop");
        }

        @Override
        public void destroy() {
            note("destroy");
        }

        @Override
        public Map<String, String> failures() {
            return failures;
        }

        private void note(String step) {
            seen.add(step + " " + join(machine.health()).logs().get(0).status());
        }
    }

    @Test
    void theMachineRunsFromBeforeTrafficUntilItHasDrained() {
        var context = Shop.webApplication(data, Till.class, Counter.class, Witness.class)
                .run();
        Witness witness = context.getBean(Witness.class);
        Machine machine = context.getBean(Machine.class);
        int phase = context.getBean("bowlineLifecycle", SmartLifecycle.class).getPhase();
        assertThat(List.of("webServerStartStop", "webServerGracefulShutdown", "applicationTaskExecutor"))
                .allMatch(name -> context.getBean(name, SmartLifecycle.class).getPhase() > phase);
        var response = Shop.send(Shop.uri(context, "/order"));
        join(context.getBean(Counter.class).entered);

        context.close();

        assertThat(join(response).body()).isEqualTo("paid 3");
        assertThat(witness.seen).containsExactly("start READY", "stop READY", "destroy STOPPED");
        assertThat(machine.system().getWhenTerminated().toCompletableFuture()).isDone();
    }

    @Test
    void theBeanOutlastsAStopAndAStart() {
        try (var context = Shop.application(data, Till.class).run()) {
            Machine machine = context.getBean("shop", Machine.class);
            order(machine, "first", 1);

            context.stop();
            assertThat(machine.termination().toCompletableFuture()).isDone();
            context.start();

            assertThat(order(machine, "second", 2).type()).isEqualTo("order.charged");
            assertThat(join(machine.explain("first")).tuples()).isPositive();
        }
    }

    @Test
    void aFailedRecoveryFailsTheStartAndFreesTheJournal() throws IOException {
        Path joins = Files.writeString(
                data.resolve("joins.yaml"),
                "{ pipeline: shop, descriptors: [{ id: both, when: { a: one, b: other }, writes: joined }] }");
        try (var context = Shop.application(data).run("--" + PREFIX + "programme=" + joins.toUri())) {
            join(context.getBean(Machine.class).emit(Emission.fact("k", "one", Map.of())));
        }

        assertThatThrownBy(() -> Shop.application(data, Till.class).run())
                .rootCause()
                .isInstanceOfSatisfying(
                        MachineException.class,
                        cause -> assertThat(cause.problem()).isEqualTo(MachineException.Problem.WOULD_DROP_STATE));

        try (var context = Shop.application(data, Till.class).run("--" + PREFIX + "allow-dropping-state-of=both")) {
            assertThat(order(context.getBean(Machine.class), "k", 1).type()).isEqualTo("order.charged");
        }
    }

    @Test
    void theProbesFollowTheMachine() {
        Machine writer = Bowline.machine("shop")
                .programme(Programme.loadResource("shop/pipeline.yaml"))
                .function("charge", Shop.Order.class, order -> null)
                .dataDirectory(data)
                .start();
        try (writer;
                var context = Shop.webApplication(data, Till.class, Witness.class)
                        .properties(
                                PREFIX + "settings.journal.when-locked=standby",
                                "management.endpoint.health.group.inside.include=bowline",
                                "management.endpoint.health.group.inside.show-details=always")
                        .run()) {
            Machine machine = context.getBean(Machine.class);
            assertThat(healthReadinessLiveness(context)).containsExactly(503, 503, 200);
            assertThat(get(context, "/actuator/health").body()).doesNotContain("STANDBY");
            assertThat(get(context, "/actuator/health/inside").body()).contains("OUT_OF_SERVICE", "STANDBY: ");

            writer.close();
            join(machine.started());
            assertThat(healthReadinessLiveness(context)).containsExactly(200, 200, 200);

            context.getBean(Witness.class).failures.put("an input", "a bad record");
            assertThat(healthReadinessLiveness(context)).containsExactly(503, 200, 200);
            assertThat(get(context, "/actuator/health/inside").body()).contains("DOWN", "a bad record");

            machine.system().terminate();
            join(machine.termination().handle((done, problem) -> true));
            assertThat(healthReadinessLiveness(context)).containsExactly(503, 503, 503);
        }
    }

    @Test
    void withNoWebServerAMachineThatEndsClosesTheApplication() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        try (var context = Shop.application(data, Till.class).run()) {
            context.addApplicationListener(event -> {
                if (event instanceof ContextClosedEvent) {
                    closed.complete(true);
                }
            });
            context.getBean(Machine.class).system().terminate();

            assertThat(join(closed)).isTrue();
        }
    }

    private static List<Integer> healthReadinessLiveness(ConfigurableApplicationContext context) {
        return Stream.of("", "/readiness", "/liveness")
                .map(group -> get(context, "/actuator/health" + group).statusCode())
                .toList();
    }
}
