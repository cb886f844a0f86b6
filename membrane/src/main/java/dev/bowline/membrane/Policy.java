package dev.bowline.membrane;

import java.time.Duration;

/**
 * How the membrane treats one controller's requests. Start from {@link #DEFAULT}: a minute's timeout, 64 requests in
 * flight, no retries, and open requests resent after a restart.
 */
public final class Policy {
    public static final Policy DEFAULT =
            new Policy(Duration.ofMinutes(1), 64, 0, Duration.ofSeconds(1), Duration.ofMinutes(1), false, true);

    private final Duration timeout;
    private final int inFlightMax;
    private final int retries;
    private final Duration backoff;
    private final Duration backoffMax;
    private final boolean atMostOnce;
    private final boolean retryInvalid;

    private Policy(
            Duration timeout,
            int inFlightMax,
            int retries,
            Duration backoff,
            Duration backoffMax,
            boolean atMostOnce,
            boolean retryInvalid) {
        require(timeout.compareTo(Duration.ZERO) > 0, "timeout must be positive");
        require(inFlightMax > 0, "in-flight-max must be at least 1");
        require(retries >= 0, "retries must not be negative");
        require(!backoff.isNegative(), "backoff must not be negative");
        require(backoffMax.compareTo(backoff) >= 0, "backoff-max must not be less than backoff");
        require(!atMostOnce || retries == 0, "at-most-once and retries conflict: set retries to 0");
        this.timeout = timeout;
        this.inFlightMax = inFlightMax;
        this.retries = retries;
        this.backoff = backoff;
        this.backoffMax = backoffMax;
        this.atMostOnce = atMostOnce;
        this.retryInvalid = retryInvalid;
    }

    /** How long one send may take, counted from when its controller starts on it. */
    public Policy withTimeout(Duration limit) {
        return new Policy(limit, inFlightMax, retries, backoff, backoffMax, atMostOnce, retryInvalid);
    }

    /** How many requests the controller holds at once. The rest wait in order of arrival. */
    public Policy withInFlightMax(int limit) {
        return new Policy(timeout, limit, retries, backoff, backoffMax, atMostOnce, retryInvalid);
    }

    /** How often a request is sent again after a timeout, an exception, an unusable answer or a retryable failure. */
    public Policy withRetries(int count) {
        return new Policy(timeout, inFlightMax, count, backoff, backoffMax, atMostOnce, retryInvalid);
    }

    /** The wait before the first retry, and the most that doubling brings it to. Each is cut by up to half at random. */
    public Policy withBackoff(Duration first, Duration longest) {
        return new Policy(timeout, inFlightMax, retries, first, longest, atMostOnce, retryInvalid);
    }

    /** Whether a request that may have been sent before a restart is failed as {@code interrupted}, where it would be resent. */
    public Policy withAtMostOnce(boolean enabled) {
        return new Policy(timeout, inFlightMax, retries, backoff, backoffMax, enabled, retryInvalid);
    }

    /**
     * Whether an {@code invalid} answer, such as a result that breaks its schema, is retried, as it is by default. Turn
     * it off where any result means that an effect has happened.
     */
    public Policy withRetryInvalid(boolean enabled) {
        return new Policy(timeout, inFlightMax, retries, backoff, backoffMax, atMostOnce, enabled);
    }

    public Duration timeout() {
        return timeout;
    }

    public int inFlightMax() {
        return inFlightMax;
    }

    public int retries() {
        return retries;
    }

    public Duration backoff() {
        return backoff;
    }

    public Duration backoffMax() {
        return backoffMax;
    }

    public boolean atMostOnce() {
        return atMostOnce;
    }

    public boolean retryInvalid() {
        return retryInvalid;
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
