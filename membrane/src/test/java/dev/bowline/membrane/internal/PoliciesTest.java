package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.HttpController;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.StandIn;
import java.net.URI;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoliciesTest {
    private static Policy standIn(String settings) {
        return Policies.of(StandIn.unscripted(), ConfigFactory.parseString("controllers.stand-in {" + settings + "}"));
    }

    @Test
    void backoffDoublesUpToItsLimitAndJitterCutsItByHalfAtMost() {
        Policy policy = standIn("retries = 4, backoff = 1s, backoff-max = 5s");
        Answer.Failed busy = Answer.retryable(Cause.ERROR, "busy", Duration.ZERO);

        assertThat(IntStream.range(0, 5)
                        .mapToObj(made -> Policies.retryDelay(policy, busy, made, 0)
                                .map(Duration::toMillis)
                                .orElse(-1L)))
                .containsExactly(1000L, 2000L, 4000L, 5000L, -1L);
        assertThat(Policies.retryDelay(policy, busy, 1, 1)).contains(Duration.ofSeconds(1));
        assertThat(Policies.retryDelay(policy, Answer.failed(Cause.ERROR, "final"), 0, 0))
                .isEmpty();
    }

    @Test
    void anHttpServiceOutlastsARateLimitOfAMinuteAtTheWorstJitter() {
        Policy policy = depot("");
        Answer.Failed limited = Answer.retryable(Cause.ERROR, "HTTP 429", Duration.ZERO);

        assertThat(IntStream.range(0, 100)
                        .mapToObj(made ->
                                Policies.retryDelay(policy, limited, made, 1).orElse(Duration.ZERO))
                        .reduce(Duration.ZERO, Duration::plus))
                .isGreaterThan(Duration.ofMinutes(1));
    }

    @Test
    void anHttpServiceIsNotAskedAgainForAResultThatIsUnusable() {
        Answer.Failed unusable = Answer.retryable(Cause.INVALID, "the result does not fit its schema", Duration.ZERO);

        assertThat(Policies.retryDelay(depot("retries = 2"), unusable, 0, 0)).isEmpty();
        assertThat(Policies.retryDelay(standIn("retries = 2"), unusable, 0, 0)).isPresent();
    }

    private static Policy depot(String settings) {
        return Policies.of(
                HttpController.of("depot", URI.create("http://127.0.0.1")),
                ConfigFactory.parseString("controllers.depot {" + settings + "}"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"retrys = 1 | retrys", "timeout = 0s | timeout", "at-most-once = on, retries = 2 | conflict"})
    void aBadSettingIsRefusedByName(String settings, String cause) {
        assertThatThrownBy(() -> standIn(settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("stand-in", cause);
    }
}
