package dev.bowline.core.internal.step;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Fact;
import dev.bowline.core.HeapShare;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Digest;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link CheckpointLines} wrote back into commits and a state. Commits before the checkpoint are given as they were
 * stored, and those after it are replayed. What does not fit is an {@link IllegalArgumentException}.
 */
final class CheckpointReader {
    /** The text of one row, and the value that is parsed from it, are held at once. */
    private static final long ROW_CHARS_MAX = HeapShare.BODIES.atMost(1L << 32) / 4;

    private final MachineState state;
    private final Consumer<Row> restorer;
    private final long lastOffset;
    private final BareLog.Sink sink;

    private StringBuilder parts = new StringBuilder();
    private Digest digest = new Digest(0, 0);

    /** The commit and the wave whose tuples are being read. */
    private @Nullable Row commit;

    private @Nullable Row wave;
    private List<Wave> waves = new ArrayList<>();
    private List<Entry> entries = new ArrayList<>();

    /** That of the last commit that was read, or of the one before the start; -1 before {@code begin}. */
    private long sequence = -1;

    private long firstOffset;
    private long nextOffset;
    private boolean hasState;
    private boolean isPastLast;
    private boolean hasEnded;

    /** It fills this empty state, up to and with {@code lastOffset}. */
    CheckpointReader(MachineState state, long lastOffset, BareLog.Sink sink) {
        this.state = state;
        this.restorer = state.restorer();
        this.lastOffset = lastOffset;
        this.sink = sink;
    }

    long firstOffset() {
        return firstOffset;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    void acceptLine(JsonObject line) {
        if (line.has(CheckpointLines.ROW)) {
            require(parts.isEmpty(), "the last part of a row is missing");
            accept(new Row(line.path(CheckpointLines.ROW).asArray()));
            return;
        }
        String part = line.path(CheckpointLines.PART).asString();
        if (parts.length() + (long) part.length() > ROW_CHARS_MAX) {
            throw new IllegalArgumentException("a row of the checkpoint has more than the " + ROW_CHARS_MAX
                    + " characters that this heap can read; raise -Xmx");
        }
        parts.append(part);
        if (line.path("last").asBoolean()) {
            String text = parts.toString();
            parts = new StringBuilder();
            accept(new Row(Json.parse(text).asArray()));
        }
    }

    private void accept(Row row) {
        String tag = row.tag();
        require(tag.equals("begin") == (sequence < 0), "it must have one begin, as its first line");
        require(wave == null && tag.equals("wave") == (commit != null), "a wave or a tuple is missing or out of place");
        switch (tag) {
            case "begin" -> begin(row);
            case "request" ->
                sink.request(CheckpointLines.entryOf(Tuple.fromJson(row.get(1)), row.number(2), row.get(3)));
            case "commit" -> {
                commit = row;
                endCommitIfWhole(row);
            }
            case "wave" -> wave = row;
            case "state" -> restore(new Row(row.get(1).asArray()));
            case "end" -> {
                require(hasState && row.text(1).equals(digest.toString()), "its lines do not match their digest");
                hasEnded = true;
            }
            default -> require(false, "it has a row of an unknown kind");
        }
        digest = CheckpointLines.digestWith(digest, row.cells().toString());
    }

    private void begin(Row row) {
        if (row.number(1) != CheckpointLines.FORMAT) {
            throw new IllegalArgumentException("the checkpoint has format " + row.number(1)
                    + ", and this release reads format " + CheckpointLines.FORMAT);
        }
        CommitStamp before = CommitStamp.fromJson(row.get(3));
        sequence = before.sequence();
        firstOffset = row.number(2);
        nextOffset = firstOffset;
        require(sequence > 0 && firstOffset >= 0, "it starts before any log does");
        sink.start(firstOffset, before, Instant.ofEpochMilli(row.number(4)));
    }

    private void restore(Row row) {
        if (nextOffset - 1 > lastOffset) {
            throw new IllegalArgumentException("offset " + lastOffset
                    + " is before the checkpoint; the first at which the state is known is " + (nextOffset - 1));
        }
        hasState = true;
        try {
            restorer.accept(row);
        } catch (RuntimeException e) {
            throw damaged("a row of its state cannot be read: " + e.getMessage());
        }
        if (state.footprint() > HeapShare.STATE.bytes()) {
            throw new IllegalArgumentException("the checkpoint needs more than the " + (HeapShare.STATE.bytes() >> 20)
                    + " MiB that this heap has for state; raise -Xmx");
        }
    }

    void accept(Tuple tuple) {
        Row open = wave;
        if (open == null) {
            throw damaged("the wave of offset " + tuple.offset() + " is missing");
        } else if (tuple.offset() != nextOffset) {
            throw new IllegalArgumentException("expected offset " + nextOffset + " but found " + tuple.offset());
        }
        JsonArray causes = open.get(6).asArray();
        if (tuple.kind() == Kind.FACT) {
            // This refuses a fact that has no type or data.
            Fact unused = tuple.fact();
        }
        entries.add(CheckpointLines.entryOf(tuple, open.number(1), new Row(causes).get(entries.size())));
        nextOffset++;
        if (entries.size() == causes.size()) {
            waves.add(new Wave(entries, (int) open.number(2), open.textOrNull(3), open.number(4), open.number(5)));
            entries = new ArrayList<>();
            wave = null;
            endCommitIfWhole(requireNonNull(commit));
        }
    }

    private void endCommitIfWhole(Row row) {
        if (waves.size() != row.number(3)) {
            return;
        }
        List<Bookmark> bookmarks = row.get(4).asArray().stream()
                .map(cells -> new Row(cells.asArray()))
                .map(mark ->
                        new Bookmark(mark.text(0), mark.number(1), mark.get(2).asObject()))
                .toList();
        CommitStamp stamp = CommitStamp.fromJson(row.get(1));
        require(stamp.sequence() == ++sequence, "commit " + sequence + " is missing");
        long first = waves.isEmpty() ? nextOffset : waves.get(0).firstOffset();
        Commit whole = new Commit(stamp, (int) row.number(2), first, waves, bookmarks, 0, null);
        commit = null;
        waves = new ArrayList<>();
        if (!hasState) {
            sink.commit(whole);
        } else if (!isPastLast) {
            require(
                    state.log().lastSequence() == sequence - 1 && state.log().nextOffset() == first,
                    "its state is not that of its place");
            replay(whole);
        }
    }

    /** A bookmark may be that of a wave which is left out. */
    private void replay(Commit whole) {
        List<Wave> kept = whole.waves().stream()
                .filter(next -> BareLog.keeps(next, lastOffset))
                .toList();
        isPastLast = kept.size() < whole.waves().size();
        if (!isPastLast || !kept.isEmpty()) {
            Commit wanted = isPastLast
                    ? new Commit(whole.stamp(), whole.rules(), whole.firstOffset(), kept, List.of(), 0, null)
                    : whole;
            sink.commit(state.replay(wanted, change -> {}, difference -> {}));
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw damaged(otherwise);
        }
    }

    static IllegalArgumentException damaged(String cause) {
        return new IllegalArgumentException("the checkpoint is cut short or edited: " + cause);
    }
}
