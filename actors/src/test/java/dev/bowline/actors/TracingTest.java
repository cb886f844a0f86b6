package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.bowline.config.Programme;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.HttpController;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With OpenTelemetry's own tracer. */
class TracingTest {
    private static final Programme ORDERS = Programme.parse("""
            pipeline: orders
            descriptors:
              - {id: charge, when: {it: placed}, service: {function: charge}, writes: charged}
              - {id: notify, when: {it: charged}, service: {instruction: tell, via: hook}, writes: told}
              - {id: approve, when: {it: large}, service: {instruction: decide, via: caller}, writes: placed}
              - {id: wait, when: {it: booked, never: paid}, wind: {timeout: 1h, expires_as: placed}, writes: done}
            """);

    private final Rig rig = new Rig();
    private final InMemorySpanExporter spans = InMemorySpanExporter.create();
    private final ObservationRegistry registry = ObservationRegistry.create();
    private final Map<String, String> tracesInFunction = new ConcurrentHashMap<>();
    private final List<Optional<String>> traceparents = new CopyOnWriteArrayList<>();
    private HttpServer hook;
    private volatile CompletableFuture<String> charge = CompletableFuture.completedFuture("ok");

    @BeforeEach
    void setUp() throws IOException {
        Tracer otel = SdkTracerProvider.builder()
                .addSpanProcessor(SimpleSpanProcessor.create(spans))
                .build()
                .get("test");
        OtelTracer tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        OtelPropagator propagator =
                new OtelPropagator(ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
        registry.observationConfig()
                .observationHandler(new ObservationHandler.FirstMatchingCompositeObservationHandler(
                        new PropagatingSenderTracingObservationHandler<>(tracer, propagator),
                        new PropagatingReceiverTracingObservationHandler<>(tracer, propagator),
                        new DefaultTracingObservationHandler(tracer)));
        hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            traceparents.add(Optional.ofNullable(exchange.getRequestHeaders().getFirst("traceparent")));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        hook.start();
    }

    @AfterEach
    void stopHook() {
        hook.stop(0);
    }

    // The machine awaits a stage that a function returns.
    @SuppressWarnings("FutureReturnValueIgnored")
    private MachineBuilder untraced() {
        return rig.machine(ORDERS)
                .function("charge", JsonObject.class, (scope, request) -> {
                    CompletableFuture<String> outcome = charge;
                    tracesInFunction.put(
                            request.key(), Span.current().getSpanContext().getTraceId());
                    return outcome;
                })
                .controller(HttpController.of(
                        "hook",
                        URI.create("http://127.0.0.1:" + hook.getAddress().getPort())));
    }

    private Machine traced() {
        return untraced().observations(registry).start(SYSTEM);
    }

    /** Emits within a span of the caller's, and gives that one's trace. */
    private String emitInATrace(Machine machine, String key, String type) {
        return Observation.createNotStarted("caller", registry).observe(() -> {
            await(machine.emit(fact(key, type)));
            return Span.current().getSpanContext().getTraceId();
        });
    }

    private SpanData span(String name) {
        return spans.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aCallersTraceGoesOnInEachFunctionAndHttpCall() {
        try (Machine machine = traced()) {
            String one = emitInATrace(machine, "a", "placed");
            await(machine.quiescence());
            String other = emitInATrace(machine, "b", "placed");
            await(machine.quiescence());

            assertThat(tracesInFunction).isEqualTo(Map.of("a", one, "b", other));
            assertThat(traceparents)
                    .map(header -> header.orElseThrow().split("-", -1)[1])
                    .containsExactly(one, other);
            assertThat(span("bowline.emit").getParentSpanId())
                    .isEqualTo(span("caller").getSpanId());
            assertThat(List.of(span("charge"), span("hook")))
                    .map(SpanData::getParentSpanId)
                    .containsOnly(span("bowline.emit").getSpanId());
            assertThat(rig.disk.tuples().toString()).doesNotContain(one);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itOutlivesARestartInOpenRequestsAndTimers(boolean fromSnapshot) {
        charge = new CompletableFuture<>();
        Machine first = traced();
        Map<String, String> traces = Map.of(
                "sent", emitInATrace(first, "sent", "placed"),
                "asked", emitInATrace(first, "asked", "large"),
                "timed", emitInATrace(first, "timed", "booked"));
        if (fromSnapshot) {
            first.close();
        } else {
            Rig.kill(first);
        }
        assertThat(rig.disk.snapshots()).hasSize(fromSnapshot ? 1 : 0);

        charge = CompletableFuture.completedFuture("ok");
        try (Machine machine = traced()) {
            await(machine.respond("asked", "approve#1", true));
            await(machine.quiescence());
            rig.clock.advance(Duration.ofHours(1));
            await(machine.quiescence());
        }
        assertThat(tracesInFunction).isEqualTo(traces);
        assertThat(traceparents)
                .map(header -> header.orElseThrow().split("-", -1)[1])
                .containsExactlyInAnyOrderElementsOf(traces.values());
    }

    @Test
    void aFailureIsOnItsSpan() {
        charge = CompletableFuture.failedFuture(new IllegalStateException("card declined"));
        try (Machine machine = traced()) {
            Rig.feed(machine, "a", "placed");
        }
        assertThat(span("charge").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
        assertThat(span("charge").getAttributes().asMap())
                .containsEntry(AttributeKey.stringKey("outcome"), "error")
                .containsEntry(AttributeKey.stringKey("uid"), "charge#1");
    }

    @Test
    void aMessagesTraceIsRelayed() {
        String id = "0af7651916cd43dd8448eb211c80319c";
        try (Machine machine = traced()) {
            Trace trace = machine.tracing()
                    .receive("consume", Map.of("traceparent", "00-" + id + "-b7ad6b7169203331-01")::get)
                    .observe(() -> machine.tracing().send("bowline.emit"));
            Feed.Item item = new Feed.Item(0, Instant.EPOCH, List.of(fact("a", "placed")), trace);
            await(await(machine.feed("f", "f", 0)).send(List.of(item), 1, Instant.MAX, (bad, reason) -> null));
            await(machine.quiescence());
        }
        assertThat(tracesInFunction).containsEntry("a", id);
    }

    @Test
    void withNoTracerNothingIsKeptOrSent() {
        try (Machine machine = untraced().start(SYSTEM)) {
            emitInATrace(machine, "a", "placed");
            await(machine.quiescence());
        }
        assertThat(traceparents).containsExactly(Optional.empty());
        assertThat(rig.disk.commits().stream().flatMap(Commit::entries))
                .map(Entry::trace)
                .containsOnly(Trace.NONE);
    }

    @Test
    void aHeaderThatCannotBeKeptIsLeftOut() {
        Trace trace =
                new Trace(Map.of("traceparent", "00-1", "baggage", "x".repeat(3000), "tracestate", "a\r\nHost: b"));
        assertThat(trace.headers()).containsOnlyKeys("traceparent");
    }
}
