package dev.bowline.membrane;

import dev.bowline.core.Trace;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries traces onto one machine's log and off it again, through Micrometer's observations. Thread-safe. */
public final class Tracing {
    /** It makes no observations. */
    public static final Tracing OFF = new Tracing(ObservationRegistry.NOOP, "");

    private final ObservationRegistry registry;
    private final String machineId;

    public Tracing(ObservationRegistry registry, String machineId) {
        this.registry = registry;
        this.machineId = machineId;
    }

    public boolean isOn() {
        return !registry.isNoop();
    }

    /** Makes a short span under this thread's current one, and gives what continues its trace from there. */
    public Trace send(String name) {
        if (!isOn()) {
            return Trace.NONE;
        }
        Map<String, String> headers = new HashMap<>();
        sender(name, Kind.PRODUCER, headers::put).start().stop();
        return headers.isEmpty() ? Trace.NONE : new Trace(headers);
    }

    /** An observation that continues this trace, or starts one if there is none. It has yet to be started. */
    public Observation receive(String name, Trace trace) {
        return receive(name, trace.headers()::get);
    }

    /** As the other {@code receive}, for a message whose headers this function gives. */
    public Observation receive(String name, Function<String, @Nullable String> header) {
        if (!isOn()) {
            return Observation.NOOP;
        }
        ReceiverContext<Function<String, @Nullable String>> context = new ReceiverContext<>(Function::apply);
        context.setCarrier(header);
        return observation(name, context);
    }

    /** An observation of a call to another service, under this thread's current one. Its start gives the headers to send. */
    public Observation call(String name, BiConsumer<String, String> header) {
        return isOn() ? sender(name, Kind.CLIENT, header) : Observation.NOOP;
    }

    private Observation sender(String name, Kind kind, BiConsumer<String, String> header) {
        SenderContext<Object> context = new SenderContext<>((carrier, key, value) -> header.accept(key, value), kind);
        context.setCarrier(header);
        return observation(name, context);
    }

    private Observation observation(String name, Observation.Context context) {
        return Observation.createNotStarted(name, () -> context, registry).lowCardinalityKeyValue("machine", machineId);
    }

    /** The same task, to run on another thread under this one's current observation. */
    public Runnable carry(Runnable task) {
        Observation current = registry.getCurrentObservation();
        return current == null || !isOn()
                ? task
                : () -> {
                    try (Observation.Scope scope = current.openScope()) {
                        task.run();
                    }
                };
    }
}
