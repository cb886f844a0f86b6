package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Trim;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrimmingTest {
    @TempDir
    Path data;

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    private static List<Row> rowsOf(MachineState state) {
        return Samples.rows(state.cut().orElseThrow());
    }

    @Test
    void everyCommitMayGoAndTheLogGoesOnFromWhereItWas() {
        List<Row> before;
        long end;
        try (Recorder machine = new Recorder(folder())) {
            machine.load();
            machine.emit("k", "a", Map.of());
            machine.emit("q", "question", Map.of("text", "why"));
            before = rowsOf(machine.state);
            end = machine.state.log().nextOffset();
        }

        assertThat(Journals.in(data).trim("m", Duration.ZERO)).isEqualTo(new Trim(3, end, 0, end));
        assertThat(Journals.in(data).trim("m", Duration.ZERO)).isEqualTo(new Trim(0, 0, 0, end));

        try (Recorder machine = new Recorder(folder())) {
            assertThat(rowsOf(machine.state)).isEqualTo(before);
            assertThat(machine.store.read(1, 3)).isEmpty();
            assertThat(machine.journal.request(3, end - 1).tuple().toString()).contains("why");
            machine.emit("k", "b", Map.of());

            assertThat(machine.last()).isEqualTo(4);
            assertThat(machine.journal.entries(1, 4, end).map(Entry::tuple))
                    .anyMatch(tuple -> tuple.isFact("joined"));
            assertThatThrownBy(() -> machine.journal.entries(1, 4, 0))
                    .isInstanceOf(TrimmedException.class)
                    .hasMessage("offset 0 has been trimmed; the first offset kept is " + end);
        }
    }
}
