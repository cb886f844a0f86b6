package dev.bowline.membrane.internal;

import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Tracing;
import io.micrometer.observation.Observation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The observation of one send of a request, in the trace of what led to it. A fault in a tracer costs only the span. */
final class SendObservation {
    static final SendObservation NONE = new SendObservation(Observation.NOOP);

    private static final Logger LOG = LoggerFactory.getLogger(SendObservation.class);

    private static final String OUTCOME = "outcome";

    private final Observation observation;

    private SendObservation(Observation observation) {
        this.observation = observation;
    }

    static SendObservation start(Tracing tracing, String controller, OpenRequest request) {
        try {
            return !tracing.isOn()
                    ? NONE
                    : new SendObservation(tracing.receive("bowline.request", request.trace())
                            .contextualName(controller)
                            .lowCardinalityKeyValue("controller", controller)
                            .lowCardinalityKeyValue(OUTCOME, "withdrawn")
                            .highCardinalityKeyValue("key", String.valueOf(request.key()))
                            .highCardinalityKeyValue("uid", request.uid())
                            .highCardinalityKeyValue("attempt", String.valueOf(request.attempt()))
                            .start());
        } catch (RuntimeException e) {
            LOG.warn("a request's span could not be started", e);
            return NONE;
        }
    }

    Observation.Scope openScope() {
        return observation.isNoop() ? Observation.Scope.NOOP : observation.openScope();
    }

    void threw(Throwable cause) {
        guarded(() -> observation.error(cause));
    }

    void answered(Answer answer) {
        if (answer instanceof Answer.Failed failed) {
            fail(failed.cause().wireName(), failed.reason());
        } else if (answer instanceof Answer.Defect defect) {
            fail("defect", defect.reason());
        } else {
            observation.lowCardinalityKeyValue(OUTCOME, "result");
        }
    }

    private void fail(String outcome, String reason) {
        observation.lowCardinalityKeyValue(OUTCOME, outcome);
        if (observation.getContext().getError() == null) {
            threw(new Failure(reason));
        }
    }

    void end() {
        guarded(observation::stop);
    }

    private static void guarded(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            LOG.warn("a request's span could not be recorded", e);
        }
    }

    /** Tracers know an error only as an exception. */
    private static final class Failure extends RuntimeException {
        Failure(String reason) {
            super(reason, null, false, false);
        }
    }
}
