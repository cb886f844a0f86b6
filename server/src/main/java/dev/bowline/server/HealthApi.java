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
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.http.javadsl.model.headers.RawHeader;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;

/** The endpoints for probes. They need no token, so they give ids and statuses, and never a reason, which may name a host. */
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
    private final CompletableFuture<Object> firstEnd;

    HealthApi(ServedMachines served, Predicate<Machine> isClustered) {
        this.isClustered = isClustered;
        this.machines = served.all().stream().map(ServedMachine::machine).toList();
        this.firstEnd = CompletableFuture.anyOf(machines.stream()
                .map(machine -> machine.termination().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Under {@code /health}. */
    Route routes(Handlers on) {
        return concat(
                pathEnd(() -> get(() -> on.respond(request -> report(machines)))),
                path("ready", () -> get(() -> on.respond(request -> ready()))),
                path("live", () -> on.onGet(request -> live())));
    }

    private HttpResponse live() {
        if (firstEnd.isDone()) {
            throw new HttpError(503, "a machine has stopped");
        }
        return Responses.small(JsonObject.of("status", "ok"));
    }

    /** A node of a cluster takes facts also for partitions that are away, so it is ready from its start to its end. */
    private CompletionStage<HttpResponse> ready() {
        return report(machines.stream()
                .filter(machine -> !isClustered.test(machine)
                        || !machine.started().toCompletableFuture().isDone()
                        || machine.termination().toCompletableFuture().isDone())
                .toList());
    }

    private static CompletionStage<HttpResponse> report(List<Machine> machines) {
        List<CompletableFuture<Report>> asked =
                machines.stream().map(HealthApi::reportOn).toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                .thenApply(done ->
                        response(asked.stream().map(CompletableFuture::join).toList()));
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

    private static HttpResponse response(List<Report> reports) {
        JsonObject body = JsonObject.of(
                "status", "ok", "machines", reports.stream().map(Report::toJson).toList());
        return reports.stream()
                .filter(report -> !report.health().ready())
                .findFirst()
                .map(report -> "the machine " + report.id() + " is not ready: "
                        + report.status().name().toLowerCase(Locale.ROOT))
                .map(error -> Responses.small(body.with("status", "unavailable").with("error", error))
                        .withStatus(503)
                        .addHeader(RawHeader.create("Retry-After", "1")))
                .orElseGet(() -> Responses.small(body));
    }
}
