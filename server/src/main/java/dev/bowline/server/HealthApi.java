package dev.bowline.server;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.headers.RawHeader;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;

/** The endpoints for probes. They need no token, so they give ids and statuses. An input's reason, which may name a host, needs it. */
final class HealthApi extends AllDirectives {
    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(5);

    private record Report(String id, Health health) {
        /** That of its first log that is not ready, if there is one. */
        Health.Status status() {
            return health.logs().stream()
                    .map(Health.Log::status)
                    .filter(status -> status != Health.Status.READY)
                    .findFirst()
                    .orElse(Health.Status.READY);
        }

        JsonObject toJson() {
            List<JsonObject> partitions = health.logs().stream()
                    .map(log ->
                            JsonObject.of("id", log.id(), "status", log.status().name()))
                    .toList();
            return JsonObject.of("id", id, "status", status().name()).with("partitions", partitions);
        }
    }

    private final List<Machine> machines;
    private final Predicate<Machine> isClustered;
    private final Supplier<Health> inputs;
    private final Access access;
    private final CompletableFuture<Object> firstEnd;

    HealthApi(ServedMachines served, Predicate<Machine> isClustered, Supplier<Health> inputs, Access access) {
        this.inputs = inputs;
        this.access = access;
        this.isClustered = isClustered;
        this.machines = served.all().stream().map(ServedMachine::machine).toList();
        this.firstEnd = CompletableFuture.anyOf(machines.stream()
                .map(machine -> machine.termination().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Under {@code /health}. */
    Route routes(Handlers on) {
        return concat(
                pathEnd(() -> get(() -> on.respond(request -> report(machines, inputsFor(request))))),
                path("ready", () -> get(() -> on.respond(request -> ready()))),
                path("live", () -> on.onGet(request -> live())));
    }

    private List<Health.Log> inputsFor(ApiRequest request) {
        boolean isTrusted = access.admits(request.header("Authorization"));
        return inputs.get().logs().stream()
                .map(input -> isTrusted ? input : new Health.Log(input.id(), input.status(), null))
                .toList();
    }

    private HttpResponse live() {
        if (firstEnd.isDone()) {
            throw new HttpError(503, "a machine has stopped");
        }
        return Responses.small(JsonObject.of("status", "ok"));
    }

    /** A node of a cluster takes facts also for partitions that are away, so it is ready from its start to its end. */
    private CompletionStage<HttpResponse> ready() {
        return report(
                machines.stream()
                        .filter(machine -> !isClustered.test(machine)
                                || !machine.started().toCompletableFuture().isDone()
                                || machine.termination().toCompletableFuture().isDone())
                        .toList(),
                List.of());
    }

    private static CompletionStage<HttpResponse> report(List<Machine> machines, List<Health.Log> inputs) {
        List<CompletableFuture<Report>> asked =
                machines.stream().map(HealthApi::reportOn).toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                .thenApply(done ->
                        response(asked.stream().map(CompletableFuture::join).toList(), inputs));
    }

    private static CompletableFuture<Report> reportOn(Machine machine) {
        return machine.health()
                .toCompletableFuture()
                .copy()
                .orTimeout(ANSWER_WITHIN.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(silent -> new Health(machine.partitions().stream()
                        .map(log -> new Health.Log(log.id(), Health.Status.UNAVAILABLE, null))
                        .toList()))
                .thenApply(health -> new Report(machine.id(), health));
    }

    private static HttpResponse response(List<Report> reports, List<Health.Log> inputs) {
        JsonObject machines = JsonObject.of(
                "status", "ok", "machines", reports.stream().map(Report::toJson).toList());
        JsonObject body = inputs.isEmpty() ? machines : machines.with("inputs", inputs);
        return Stream.concat(
                        reports.stream().flatMap(report -> trouble("machine " + report.id(), report.status())),
                        inputs.stream().flatMap(input -> trouble("input " + input.id(), input.status())))
                .findFirst()
                .map(error -> Responses.small(body.with("status", "unavailable").with("error", error))
                        .withStatus(503)
                        .addHeader(RawHeader.create("Retry-After", "1")))
                .orElseGet(() -> Responses.small(body));
    }

    private static Stream<String> trouble(String part, Health.Status status) {
        return status == Health.Status.READY
                ? Stream.empty()
                : Stream.of("the " + part + " is not ready: " + status.name().toLowerCase(Locale.ROOT));
    }
}
