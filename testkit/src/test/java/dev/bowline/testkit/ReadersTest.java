package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.NamedReader;
import dev.bowline.config.Programme;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadersTest {
    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    @Test
    void anActionReturnsOnceReadersHaveBeenCalledAndRetriesFollowTheClock() {
        List<String> calls = new CopyOnWriteArrayList<>();
        TestMachine machine = kit.start(Bowline.machine("m")
                .programme(Programme.parse("{pipeline: m}"))
                .reader(NamedReader.of("mailer", delivery -> {
                    calls.add(delivery.key());
                    if (calls.size() < 3) {
                        throw new IllegalStateException("not yet");
                    }
                })));

        machine.emit("a", "placed", Map.of());
        assertThat(calls).hasSize(1);
        kit.advance(Duration.ofSeconds(3));
        assertThat(calls).hasSize(3);
        machine.restart();
        machine.emit("b", "placed", Map.of());

        assertThat(calls).containsExactly("a", "a", "a", "b");
    }
}
