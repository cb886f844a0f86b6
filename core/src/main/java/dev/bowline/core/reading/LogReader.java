package dev.bowline.core.reading;

import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.step.BareLog;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Reading} from a log that is given one tuple at a time. Not thread-safe. */
public final class LogReader {
    private final @Nullable String key;
    private final Tallies onKey = new Tallies();
    private final BareLog log;

    /** A reader that reports on one key, or with null on all. */
    public LogReader(Strategies strategies, @Nullable String key) {
        this.key = key;
        this.log = new BareLog(
                strategies,
                commit -> commit.entries()
                        .filter(entry -> key != null && key.equals(entry.tuple().key()))
                        .forEachOrdered(onKey::countOnKey));
    }

    /** Takes the next tuple, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void accept(Tuple tuple) {
        log.accept(tuple);
    }

    /** Takes the next line of a JSONL log: a tuple, or one of those that {@code bowline log --checkpoint} adds. */
    public void acceptLine(Json line) {
        log.acceptLine(line);
    }

    /** The reading so far. Ask for it at the end of a wave: tuples that have yet to come are reported as missing. */
    public Reading reading() {
        MachineState state = log.finish();
        onKey.countFrom(log.firstOffset());
        return state.readModel().explain(key).complete(offset -> false, (ignored, end) -> onKey);
    }
}
