package dev.bowline.persistence.internal.migration;

import com.fasterxml.jackson.core.JsonParser;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads version 1 of the commit. Its body is Smile: a header {@code [[sequence, millis, epoch, imported], firstOffset, waves,
 * bookmarks]} and then, for each tuple, a tag, its key and its payload. It has no causes, and one time for all its waves.
 *
 * <p>A snapshot of that version is passed over, since it lacks ages, counts and failures; replay gives all that it holds. The
 * SQLite file and the PostgreSQL schema of that version lack only the tables of the index, which opening them for writing adds.
 */
public final class VersionOne {
    public static final int VERSION = 1;
    private static final int RULES = 1;

    /** The tags from 1 on. With 0, a fact has its type and data in place of a payload. */
    private static final List<Kind> KINDS =
            List.of(Kind.FACT, Kind.KNOT_READY, Kind.KNOT_DEFINED, Kind.DESCRIPTOR_DEFINED);

    private VersionOne() {}

    /** The number of the commit that a snapshot follows. Its body starts with that commit's stamp. */
    public static long commitOfSnapshot(ByteBuffer body) throws IOException {
        try (JsonParser in = Envelope.parser(body)) {
            return new Row(Envelope.next(in).asArray()).number(0);
        }
    }

    public static Commit commit(ByteBuffer body) throws IOException {
        try (JsonParser in = Envelope.parser(body)) {
            Row header = new Row(Envelope.next(in).asArray());
            Row stamp = new Row(header.get(0).asArray());
            Instant time = Instant.ofEpochMilli(stamp.number(1));
            List<Wave> waves = new ArrayList<>();
            long offset = header.number(1);
            for (Json cells : header.get(2).asArray()) {
                Row span = new Row(cells.asArray());
                List<Entry> entries = new ArrayList<>();
                while (entries.size() < span.number(1)) {
                    entries.add(Entry.bare(tuple(offset++, in), time));
                }
                boolean hasId = span.cells().size() > 2;
                waves.add(new Wave(
                        entries, (int) span.number(0), hasId ? span.text(2) : null, hasId ? span.number(3) : 0, 0));
            }
            return new Commit(
                    new CommitStamp(stamp.number(0), stamp.text(2), stamp.get(3).asBoolean()),
                    RULES,
                    header.number(1),
                    waves,
                    CommitCodec.bookmarks(header.get(3)),
                    0,
                    null);
        }
    }

    private static Tuple tuple(long offset, JsonParser in) throws IOException {
        int tag = in.nextIntValue(-1);
        String key = Envelope.nextTextOrNull(in);
        return tag == 0
                ? new Tuple(
                        offset, Kind.FACT, key, JsonObject.of("factType", Envelope.next(in), "data", Envelope.next(in)))
                : new Tuple(offset, KINDS.get(tag - 1), key, Envelope.next(in).asObject());
    }
}
