package dev.bowline.core.internal;

import dev.bowline.core.Fact;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fact types that the machine itself writes. */
public final class FactTypes {
    public static final String SERVICE_REQUEST = "service.request";
    public static final String SERVICE_EACH = "service.each";
    public static final String SERVICE_ANSWERED = "service.answered";
    public static final String SERVICE_REASONING = "service.reasoning";
    public static final String SERVICE_FAILED = "service.failed";
    public static final String INFERENCE_REQUEST = "inference.request";
    public static final String INFERENCE_RESPONSE = "inference.response";
    public static final String INFERENCE_REASONING = "inference.reasoning";
    public static final String INFERENCE_FAILED = "inference.failed";
    public static final String BIND_REJECTED = "bind.rejected";
    public static final String KNOT_FAILED = "knot.failed";
    public static final String KNOT_EXPIRED = "knot.expired";
    public static final String TIMER_SET = "timer.set";
    public static final String TIMER_CANCELLED = "timer.cancelled";
    public static final String TIMER_FIRED = "timer.fired";
    public static final String WAVE_HALTED = "wave.halted";
    public static final String SENT = "membrane.sent";
    public static final String REDELIVERED = "membrane.redelivered";
    public static final String RETRY = "membrane.retry";
    public static final String DISMISSED = "membrane.dismissed";
    public static final String PARTITION = "sys.partition";
    public static final String FORWARDED = "sys.forwarded";
    public static final String ARRIVED = "sys.arrived";
    public static final String RETEST = "sys.retest";
    public static final String LAPSED = "sys.lapsed";
    public static final String FORGOTTEN = "sys.forgotten";

    private static final List<String> RESERVED_PREFIXES =
            List.of("sys.", "inference.", "service.", "bind.", "knot.", "timer.", "wave.", "membrane.");

    private FactTypes() {}

    /** Whether it is a {@code bind.rejected} for an expression that failed. */
    public static boolean isFailedBind(Fact fact) {
        return fact.type().equals(BIND_REJECTED) && fact.data().has("cause");
    }

    public static boolean isRequest(@Nullable String factType) {
        return SERVICE_REQUEST.equals(factType) || INFERENCE_REQUEST.equals(factType);
    }

    /** Whether it ends a request with no result. */
    public static boolean isFailedRequest(@Nullable String factType) {
        return SERVICE_FAILED.equals(factType) || INFERENCE_FAILED.equals(factType);
    }

    /** Whether it is a request that a knot made, or tells what became of one. */
    public static boolean isOfKnotsRequest(Fact fact) {
        return fact.type().startsWith("inference.")
                || (fact.type().startsWith("service.")
                        && fact.data().has("knotId")
                        && !fact.data().has("bindId"));
    }

    /** Whether only the machine may write it. Programmes may still collect it. */
    public static boolean isReserved(String factType) {
        for (String prefix : RESERVED_PREFIXES) {
            if (factType.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
