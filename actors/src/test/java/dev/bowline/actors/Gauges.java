package dev.bowline.actors;

import io.micrometer.core.instrument.MeterRegistry;

/** What the gauges of open work show. */
record Gauges(double requests, double oldestSeconds, double unhandledFailures) {
    static Gauges of(MeterRegistry meters) {
        return new Gauges(
                meters.get("bowline.requests.open").gauge().value(),
                meters.get("bowline.requests.oldest").gauge().value(),
                meters.get("bowline.failures.unhandled").gauge().value());
    }
}
