package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * The lines that a JSONL log with a checkpoint has beside its tuples. Each is a row, or a part of the text of a long one. The
 * rows are, in order:
 *
 * <ul>
 *   <li>{@code begin}, with where the log starts, and a {@code request} for each that was kept from before;
 *   <li>for each commit a {@code commit}, and a {@code wave} before the tuples of each of its waves, with their causes;
 *   <li>among the commits, a {@code state} for each row of the checkpoint;
 *   <li>{@code end}, with a digest of all the others. Bare tuples may follow.
 * </ul>
 */
public final class CheckpointLines {
    /** Raise it when a row changes, those of the state included. */
    static final int FORMAT = 1;

    static final String ROW = "checkpoint";
    static final String PART = "checkpointPart";

    /** Escaped and as UTF-8, a line then has under 64 KiB. */
    private static final int PART_CHARS = 10_000;

    private final Consumer<JsonObject> lines;
    private Digest digest = new Digest(0, 0);

    /** For a log that starts at this offset, after this commit, whose last wave was at this time. */
    public CheckpointLines(long firstOffset, CommitStamp before, Instant time, Consumer<JsonObject> lines) {
        this.lines = lines;
        write(Row.of("begin", FORMAT, firstOffset, before.toJson(), time.toEpochMilli()));
    }

    /** Whether this line of a log is one of these. */
    public static boolean includes(Json line) {
        return line instanceof JsonObject fields && !fields.has("offset") && (fields.has(ROW) || fields.has(PART));
    }

    public void request(Entry entry) {
        write(Row.of("request", entry.tuple().toJson(), entry.time().toEpochMilli(), causesOf(entry)));
    }

    /** With its tuples. */
    public void commit(Commit commit) {
        List<JsonArray> bookmarks = commit.bookmarks().stream()
                .map(mark -> JsonArray.of(mark.source(), mark.sequence(), mark.place()))
                .toList();
        write(Row.of(
                "commit",
                commit.stamp().toJson(),
                commit.rules(),
                commit.waves().size(),
                JsonArray.copyOf(bookmarks)));
        for (Wave wave : commit.waves()) {
            JsonArray causes = JsonArray.copyOf(
                    wave.entries().stream().map(CheckpointLines::causesOf).toList());
            write(Row.of(
                    "wave",
                    wave.time().toEpochMilli(),
                    wave.submitted(),
                    wave.id(),
                    wave.fingerprint(),
                    wave.origin(),
                    causes));
            wave.entries().forEach(entry -> lines.accept(entry.tuple().toJson()));
        }
    }

    /** The state after the last commit that was given. */
    public void state(Rows rows) {
        rows.writeTo(row -> write(Row.of("state", row.cells())));
    }

    public void end() {
        write(Row.of("end", digest.toString()));
    }

    private static JsonArray causesOf(Entry entry) {
        return JsonArray.of(
                entry.by() == null ? null : entry.by().name(),
                entry.cause(),
                entry.since(),
                JsonArray.copyOf(
                        entry.heardBy().stream().map(DefinitionId::name).toList()),
                JsonArray.copyOf(entry.notes()));
    }

    static Entry entryOf(Tuple tuple, long millis, Json causes) {
        Row row = new Row(causes.asArray());
        return new Entry(
                tuple,
                Instant.ofEpochMilli(millis),
                Trace.NONE,
                row.get(0).isNull() ? null : new DefinitionId(row.text(0)),
                row.number(1),
                row.number(2),
                row.get(3).asArray().stream()
                        .map(name -> new DefinitionId(name.asString()))
                        .toList(),
                row.get(4).asArray().stream().map(Json::asString).toList());
    }

    static Digest digestWith(Digest earlier, String row) {
        return Digest.of(row, earlier.high(), earlier.low());
    }

    private void write(Row row) {
        String text = row.cells().toString();
        digest = digestWith(digest, text);
        if (text.length() <= PART_CHARS) {
            lines.accept(JsonObject.of(ROW, row.cells()));
            return;
        }
        for (int from = 0, to; from < text.length(); from = to) {
            to = Math.min(text.length(), from + PART_CHARS);
            to -= to < text.length() && Character.isLowSurrogate(text.charAt(to)) ? 1 : 0;
            lines.accept(JsonObject.of(PART, text.substring(from, to), "last", to == text.length()));
        }
    }
}
