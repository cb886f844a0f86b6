package dev.bowline.spring.internal;

import dev.bowline.actors.Health;
import dev.bowline.actors.Health.Status;
import dev.bowline.actors.Machine;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.DoublePredicate;
import java.util.stream.Stream;

/** What the health indicator says: one of Actuator's status codes, and details, which alone hold the reasons. */
record MachineHealth(String status, Map<String, String> details) {
    private static final long ANSWER_WITHIN_SECONDS = 5;
    private static final List<Status> BEST_TO_WORST =
            List.of(Status.READY, Status.STARTING, Status.STANDBY, Status.STOPPED, Status.UNAVAILABLE, Status.FAILED);
    private static final Comparator<Status> SEVERITY = Comparator.comparing(BEST_TO_WORST::indexOf);

    static MachineHealth of(Machines machines, Stream<Companion> companions, MeterRegistry meters) {
        List<Health.Log> logs = machines.all().stream()
                .flatMap(managed -> managed.current()
                        .map(MachineHealth::logsOf)
                        .orElse(Stream.of(new Health.Log(managed.id(), Status.STARTING, null))))
                .toList();
        Map<String, String> details = new LinkedHashMap<>();
        logs.forEach(log -> details.put(log.id(), describe(log)));
        readers(meters, "bowline.reader.stuck", keys -> keys > 0).forEach(name -> details.put(name, "failing"));
        readers(meters, "bowline.reader.running", running -> running == 0)
                .forEach(name -> details.put(name, "stopped"));
        Status worst = logs.stream().map(Health.Log::status).max(SEVERITY).orElse(Status.READY);
        for (Companion companion : companions.toList()) {
            Map<String, String> failures = companion.failures();
            details.putAll(companion.details());
            details.putAll(failures);
            worst = failures.isEmpty() ? worst : Status.FAILED;
        }
        return new MachineHealth(codeOf(worst), details);
    }

    static String describe(Health.Log log) {
        return log.status() + (log.reason() == null ? "" : ": " + log.reason());
    }

    private static Stream<String> readers(MeterRegistry meters, String gauge, DoublePredicate test) {
        return meters.find(gauge).gauges().stream()
                .filter(found -> test.test(found.value()))
                .map(found -> found.getId().getTag("machine") + "/reader/"
                        + found.getId().getTag("reader"));
    }

    static Health.Log worstOf(Machine machine) {
        return logsOf(machine)
                .max(Comparator.comparing(Health.Log::status, SEVERITY))
                .orElseThrow();
    }

    private static Stream<Health.Log> logsOf(Machine machine) {
        Health silent = new Health(List.of(new Health.Log(machine.id(), Status.UNAVAILABLE, "it does not answer")));
        return machine
                .health()
                .toCompletableFuture()
                .copy()
                .completeOnTimeout(silent, ANSWER_WITHIN_SECONDS, TimeUnit.SECONDS)
                .join()
                .logs()
                .stream();
    }

    private static String codeOf(Status status) {
        return switch (status) {
            case READY -> "UP";
            case STARTING, STANDBY, STOPPED -> "OUT_OF_SERVICE";
            case UNAVAILABLE, FAILED -> "DOWN";
        };
    }
}
