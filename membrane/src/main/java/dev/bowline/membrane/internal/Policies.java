package dev.bowline.membrane.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigUtil;
import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Policy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Reads policies from settings, and applies their rule for retries. */
public final class Policies {
    private static final Set<String> KEYS =
            Set.of("timeout", "in-flight-max", "retries", "backoff", "backoff-max", "at-most-once");

    /** A server that asks for a longer wait is not waited for: the request fails, and can be retried by hand. */
    private static final Duration RETRY_AFTER_MAX = Duration.ofHours(1);

    private Policies() {}

    /** The controller's own policy, overridden by its entry under {@code bowline.controllers}. */
    public static Policy of(Controller controller, Config settings) {
        Policy policy = controller.policy();
        String path = ConfigUtil.joinPath("controllers", controller.name());
        if (!settings.hasPath(path)) {
            return policy;
        }
        Config entry = settings.getConfig(path);
        try {
            for (String key : entry.root().keySet()) {
                if (!KEYS.contains(key)) {
                    throw new IllegalArgumentException("unknown setting " + key + "; there are " + new TreeSet<>(KEYS));
                }
            }
            boolean atMostOnce = setting(entry, "at-most-once", entry::getBoolean, policy.atMostOnce());
            Duration backoff = setting(entry, "backoff", entry::getDuration, policy.backoff());
            Duration longest = Collections.max(List.of(backoff, policy.backoffMax()));
            return Policy.DEFAULT
                    .withTimeout(setting(entry, "timeout", entry::getDuration, policy.timeout()))
                    .withInFlightMax(setting(entry, "in-flight-max", entry::getInt, policy.inFlightMax()))
                    .withRetries(setting(entry, "retries", entry::getInt, atMostOnce ? 0 : policy.retries()))
                    .withBackoff(backoff, setting(entry, "backoff-max", entry::getDuration, longest))
                    .withRetryInvalid(policy.retryInvalid())
                    .withAtMostOnce(atMostOnce);
        } catch (IllegalArgumentException e) {
            throw new ConfigException.BadValue(entry.origin(), "bowline." + path, String.valueOf(e.getMessage()), e);
        }
    }

    private static <T> T setting(Config entry, String key, Function<String, T> read, T otherwise) {
        return entry.hasPath(key) ? read.apply(key) : otherwise;
    }

    /**
     * How long to wait before sending again, if the request is to be sent again.
     *
     * @param retriesMade how many retries have gone before
     * @param jitter from 0 to 1
     */
    static Optional<Duration> retryDelay(Policy policy, Answer.Failed failure, int retriesMade, double jitter) {
        Duration retryAfter = failure.retryAfter();
        if (retryAfter == null || retriesMade >= policy.retries() || retryAfter.compareTo(RETRY_AFTER_MAX) > 0) {
            return Optional.empty();
        } else if (failure.cause() == Cause.INVALID && !policy.retryInvalid()) {
            return Optional.empty();
        }
        double doubled = Math.min(Math.scalb((double) policy.backoff().toMillis(), retriesMade), (double)
                policy.backoffMax().toMillis());
        Duration backoff = Duration.ofMillis(Math.round(doubled * (1 - jitter / 2)));
        return Optional.of(Collections.max(List.of(backoff, retryAfter)));
    }
}
