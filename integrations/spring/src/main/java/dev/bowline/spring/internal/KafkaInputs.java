package dev.bowline.spring.internal;

import dev.bowline.actors.Health;
import dev.bowline.kafka.KafkaBridge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Runs each machine's Kafka inputs. Its outputs are its own readers. */
final class KafkaInputs implements Companion {
    private static final Set<Health.Status> DOWN = Set.of(Health.Status.UNAVAILABLE, Health.Status.FAILED);

    private final Machines machines;
    private final ObjectProvider<MeterRegistry> meters;
    private final Map<String, KafkaBridge> byMachine = new ConcurrentHashMap<>();

    KafkaInputs(Machines machines, ObjectProvider<MeterRegistry> meters) {
        this.machines = machines;
        this.meters = meters;
    }

    @Override
    public void start() {
        for (ManagedMachine machine : machines.all()) {
            KafkaBridge bridge = KafkaBridge.of(machine.settings());
            byMachine.put(machine.id(), bridge);
            bridge.start(machine.machine(), meters.getIfUnique(() -> Metrics.globalRegistry));
        }
    }

    @Override
    public void stop() {
        byMachine.values().forEach(KafkaBridge::close);
        byMachine.clear();
    }

    @Override
    public Map<String, String> details() {
        return each(MachineHealth::describe);
    }

    @Override
    public Map<String, String> failures() {
        return each(input -> DOWN.contains(input.status()) ? MachineHealth.describe(input) : null);
    }

    private Map<String, String> each(Function<Health.Log, @Nullable String> text) {
        Map<String, String> texts = new TreeMap<>();
        byMachine.forEach((id, bridge) -> bridge.health()
                .logs()
                .forEach(input -> texts.compute(id + "/" + input.id(), (name, none) -> text.apply(input))));
        return texts;
    }
}
