package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A commit as bytes. The body is a header {@code [[sequence, millis, epoch, imported], firstOffset, waves, bookmarks]}
 * and then, for each tuple, a tag, its key and its payload. A plain fact has its type and data in place of a payload.
 */
public final class CommitCodec {
    private static final int PLAIN_FACT = 0;

    /** The tags from 1 on. */
    private static final List<Kind> KINDS =
            List.of(Kind.FACT, Kind.KNOT_READY, Kind.KNOT_DEFINED, Kind.DESCRIPTOR_DEFINED);

    private CommitCodec() {}

    public static byte[] encode(Commit commit) {
        return Envelope.seal(out -> {
            writeHeader(commit, out);
            for (Tuple tuple : commit.tuples()) {
                write(tuple, out);
            }
        });
    }

    private static void writeHeader(Commit commit, JsonGenerator out) throws IOException {
        out.writeStartArray();
        JsonTokens.write(commit.origin().toJson(), out);
        out.writeNumber(commit.firstOffset());
        out.writeStartArray();
        for (Commit.Span span : commit.waves()) {
            out.writeStartArray();
            out.writeNumber(span.submitted());
            out.writeNumber(span.size());
            if (span.id() != null) {
                out.writeString(span.id());
                out.writeNumber(span.fingerprint());
            }
            out.writeEndArray();
        }
        out.writeEndArray();
        JsonTokens.write(
                JsonArray.copyOf(commit.bookmarks().stream()
                        .map(mark -> JsonArray.of(mark.source(), mark.sequence(), mark.place()))
                        .toList()),
                out);
        out.writeEndArray();
    }

    private static void write(Tuple tuple, JsonGenerator out) throws IOException {
        JsonObject payload = tuple.payload();
        boolean plain = tuple.kind() == Kind.FACT
                && payload.size() == 2
                && payload.name(0).equals("factType")
                && payload.name(1).equals("data");
        out.writeNumber(plain ? PLAIN_FACT : KINDS.indexOf(tuple.kind()) + 1);
        out.writeString(tuple.key());
        if (plain) {
            JsonTokens.write(payload.value(0), out);
            JsonTokens.write(payload.value(1), out);
        } else {
            JsonTokens.write(payload, out);
        }
    }

    public static Commit decode(byte[] bytes) {
        return Envelope.open(bytes, "a commit", CommitCodec::read);
    }

    /** Decodes the commit stored under this sequence number, or throws {@link DamagedJournalException}. */
    public static Commit decode(long sequence, byte[] bytes) {
        Commit commit = Envelope.open(bytes, "commit " + sequence, CommitCodec::read);
        if (commit.sequence() != sequence) {
            throw new DamagedJournalException(
                    "commit " + commit.sequence() + " is stored in the place of commit " + sequence);
        }
        return commit;
    }

    private static Commit read(JsonParser in) throws IOException {
        Row header = new Row(Envelope.next(in).asArray());
        List<Commit.Span> waves = rows(header.get(2)).map(CommitCodec::span).toList();
        List<Bookmark> bookmarks = rows(header.get(3))
                .map(mark ->
                        new Bookmark(mark.text(0), mark.number(1), mark.get(2).asObject()))
                .toList();
        long firstOffset = header.number(1);
        Tuple[] tuples = new Tuple[waves.stream().mapToInt(Commit.Span::size).sum()];
        for (int i = 0; i < tuples.length; i++) {
            tuples[i] = readTuple(firstOffset + i, in);
        }
        return new Commit(CommitStamp.fromJson(header.get(0)), firstOffset, waves, bookmarks, List.of(tuples));
    }

    private static Stream<Row> rows(Json list) {
        return list.asArray().stream().map(cells -> new Row(cells.asArray()));
    }

    private static Commit.Span span(Row span) {
        boolean hasId = span.cells().size() > 2;
        return new Commit.Span(
                (int) span.number(0), (int) span.number(1), hasId ? span.text(2) : null, hasId ? span.number(3) : 0);
    }

    private static Tuple readTuple(long offset, JsonParser in) throws IOException {
        int tag = in.nextIntValue(-1);
        String key = in.nextTextValue();
        if (tag == PLAIN_FACT) {
            return new Tuple(
                    offset, Kind.FACT, key, JsonObject.of("factType", Envelope.next(in), "data", Envelope.next(in)));
        }
        return new Tuple(offset, KINDS.get(tag - 1), key, Envelope.next(in).asObject());
    }
}
