package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldRequestsTest {
    @Test
    void theOldestAreGivenUpAndTheirWorkGoesOn() {
        HeldRequests held = new HeldRequests();
        List<CompletableFuture<String>> work =
                Stream.generate(CompletableFuture<String>::new).limit(4).toList();
        List<CompletableFuture<String>> answers =
                work.stream().map(next -> held.hold(next).toCompletableFuture()).toList();
        work.get(1).complete("done");

        held.giveUpAllBut(2, "away");

        assertThat(answers).map(CompletableFuture::isDone).containsExactly(true, true, false, false);
        assertThatThrownBy(answers.get(0)::join)
                .hasCauseInstanceOf(HttpError.class)
                .hasMessageContaining("away");
        assertThat(work.get(0)).isNotDone();
        assertThat(held.count()).isEqualTo(2);
    }
}
