package dev.bowline.membrane.internal.http;

import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import java.time.Duration;
import java.util.Optional;

/** Decides which HTTP failures are worth another try, and when. */
public final class Statuses {
    /** A request that waits holds up quiescence, so a server that asks for longer gets a failure. */
    static final Duration RETRY_AFTER_MAX = Duration.ofHours(1);

    /** With the default backoff these wait 123 s, and over 61 s at worst jitter: they outlast a rate limit of a minute. */
    public static final int RETRIES = 7;

    private Statuses() {}

    /**
     * The failure for a status outside 2xx.
     *
     * @param body is searched, but only {@code reason} is passed on
     */
    public static Answer.Failed failure(int status, String body, Optional<Duration> retryAfter, String reason) {
        Cause cause = status == 408 || status == 504 ? Cause.TIMEOUT : Cause.ERROR;
        if (status == 429 && body.contains("insufficient_quota")) {
            return Answer.failed(cause, "the account's quota is spent; " + reason);
        } else if (status < 400) {
            return Answer.failed(cause, "redirects are not followed; " + reason);
        }
        Duration wait = retryAfter.orElse(Duration.ZERO);
        if (wait.compareTo(RETRY_AFTER_MAX) > 0) {
            return Answer.failed(cause, "the server asks for a wait of " + wait.toSeconds() + " s; " + reason);
        }
        boolean mayPass = status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501);
        return mayPass || retryAfter.isPresent() ? Answer.retryable(cause, reason, wait) : Answer.failed(cause, reason);
    }
}
