package dev.bowline.actors;

import dev.bowline.core.internal.log.OpenWork;
import dev.bowline.membrane.AlarmClock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** One machine's meters, but for those of its controllers. Only the machine actor writes them. */
final class Meters {
    private final MeterRegistry registry;
    private final Counter tuples;
    private final io.micrometer.core.instrument.Timer commits;
    private final AtomicInteger inboxDepth = new AtomicInteger();
    private final AtomicInteger undelivered = new AtomicInteger();
    private volatile OpenWork open = new OpenWork(0, Optional.empty(), 0, Optional.empty(), 0);
    private volatile Optional<Instant> lastTrim = Optional.empty();
    private final Counter trimFailures;
    private final List<Gauge> gauges;

    Meters(MeterRegistry registry, String machineId, AlarmClock clock) {
        Tags tags = Tags.of("machine", machineId);
        this.registry = registry;
        this.tuples = Counter.builder("bowline.tuples")
                .description("Tuples made durable")
                .tags(tags)
                .register(registry);
        this.commits = io.micrometer.core.instrument.Timer.builder("bowline.commit")
                .description("From handing a group to the log until it is durable")
                .tags(tags)
                .register(registry);
        this.trimFailures = Counter.builder("bowline.trim.failures")
                .description("Trims that failed or were refused")
                .tags(tags)
                .register(registry);
        this.gauges = List.of(
                Gauge.builder("bowline.trim.age", () -> secondsSince(lastTrim, clock))
                        .description("How long the machine has run since it last finished a trim")
                        .baseUnit("seconds")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.inbox.depth", inboxDepth::get)
                        .description("Submissions that are not yet durable")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.forwards.undelivered", undelivered::get)
                        .description("Facts on their way to other partitions")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.requests.open", () -> open.requests())
                        .description("Requests with no final answer")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.requests.oldest", () -> secondsSince(open.oldestRequest(), clock))
                        .description("How long the oldest open request has been open")
                        .baseUnit("seconds")
                        .tags(tags)
                        .register(registry),
                Gauge.builder(
                                "bowline.deadlines.overdue",
                                () -> secondsSince(open.nextDeadline().filter(Instant.EPOCH::isBefore), clock))
                        .description("How long the first deadline has been due without firing")
                        .baseUnit("seconds")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.failures.unhandled", () -> open.unhandledFailures())
                        .description("Failures that nothing has handled")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("bowline.state.size", () -> open.stateBytes())
                        .description("About how much heap the machine holds for its keys")
                        .baseUnit("bytes")
                        .tags(tags)
                        .register(registry));
    }

    private static double secondsSince(Optional<Instant> time, AlarmClock clock) {
        return time.map(since ->
                        Math.max(0, Duration.between(since, clock.now()).toMillis()) / 1000.0)
                .orElse(0.0);
    }

    MeterRegistry registry() {
        return registry;
    }

    void committed(long tupleCount, long nanos) {
        if (tupleCount > 0) {
            tuples.increment((double) tupleCount);
            commits.record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    void inboxDepth(int submissions) {
        inboxDepth.lazySet(submissions);
    }

    void undelivered(int facts) {
        undelivered.lazySet(facts);
    }

    void trimmed(Instant time) {
        lastTrim = Optional.of(time);
    }

    void trimFailed() {
        trimFailures.increment();
    }

    void openWork(OpenWork now) {
        open = now;
    }

    /** A registry keeps the first gauge of a name, so these must go before the machine's next start. */
    void close() {
        gauges.forEach(registry::remove);
    }
}
