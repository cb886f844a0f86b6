package dev.bowline.actors;

import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Bookmark;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.Stages;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrimmedStreamTest {
    private static final Duration LONG = Duration.ofSeconds(Rig.PATIENCE_SECONDS);
    private static final Programme SHOP = Programme.parse("""
            pipeline: shop
            descriptors:
              - { id: thank, when: { order: order.placed }, writes: order.noted }
            """);

    @TempDir
    Path data;

    private Machine start() {
        return Bowline.machine("shop").programme(SHOP).dataDirectory(data).start(Rig.SYSTEM);
    }

    private static long trim(Machine machine) {
        return await(machine.trim(Duration.ZERO)).firstOffset();
    }

    private static void assertTrimmed(CompletionStage<?> stage, long first) {
        assertThat(Stages.causeOf(await(stage.handle((value, problem) -> problem))))
                .isInstanceOfSatisfying(
                        TrimmedException.class, e -> assertThat(e.firstOffset()).isEqualTo(first))
                .hasMessageContaining(String.valueOf(first));
    }

    @Test
    void aStreamEndsOnlyIfItHasMissedTuples() {
        try (Machine machine = start()) {
            await(machine.started());
            long first = trim(machine);
            SinkQueueWithCancel<Tuple> live = machine.tuples(Machine.FIRST_KEPT).runWith(Sink.queue(), Rig.SYSTEM);
            for (int round = 0; round < 3; round++) {
                await(machine.emit(fact("a", "noise")));
                assertThat(await(live.pull()).orElseThrow().offset()).isEqualTo(first + round);
                await(machine.emit(null, List.of(), new Bookmark("feed", round + 1, JsonObject.EMPTY)));
                trim(machine);
            }
            live.cancel();

            assertTrimmed(machine.tuples(0).run(Rig.SYSTEM), first + 3);
            assertTrimmed(machine.history(first, "a").run(Rig.SYSTEM), first + 3);
            assertTrimmed(machine.backwards(first, null).run(Rig.SYSTEM), first + 3);
            assertTrimmed(machine.causes(first), first + 3);
            await(machine.emit(fact("a", "noise")));
            assertThat(await(machine.backwards(Long.MAX_VALUE, "a")
                            .map(Entry::offset)
                            .runWith(Sink.seq(), Rig.SYSTEM)))
                    .containsExactly(first + 3);
        }
    }

    @Test
    void aRepeatWhoseOutcomeIsGoneSaysSo() {
        try (Machine machine = start()) {
            await(machine.emitAndAwait("id", fact("a", "order.placed"), LONG, "order.noted"));
            long first = trim(machine);
            assertTrimmed(machine.emitAndAwait("id", fact("a", "order.placed"), LONG, "order.noted"), first);
        }
    }
}
