package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A few whole waves as Smile, which can be read without the rest of their commit. Each entry starts with a number whose bits
 * say what it is and which fields follow, so what repeats or is absent takes no room. Not thread-safe; use one for each block.
 */
final class BlockCodec {
    /** The lowest three bits. A plain fact, which has its type and data in place of a payload, is 0, and these are from 1 on. */
    private static final List<Kind> KINDS =
            List.of(Kind.FACT, Kind.KNOT_READY, Kind.KNOT_DEFINED, Kind.DESCRIPTOR_DEFINED);

    private static final int KIND = 7;
    private static final int NEW_KEY = 1 << 3;
    private static final int HEARD_BY_ONE = 1 << 4;
    private static final int BY = 1 << 5;

    /** Its cause is the tuple before it. */
    private static final int FOLLOWS = 1 << 6;

    private static final int CAUSE = 1 << 7;
    private static final int SINCE = 1 << 8;
    private static final int STARTS_WAVE = 1 << 9;
    private static final int NEW_TIME = 1 << 10;

    /** The wave has a submission id, or not exactly one submitted tuple. */
    private static final int SUBMISSION = 1 << 11;

    private static final int HEARD_BY_MANY = 1 << 12;
    private static final int NOTES = 1 << 13;
    private static final int ORIGIN = 1 << 14;
    private static final int NEW_TRACE = 1 << 15;

    private final SharedValues values = new SharedValues();
    private @Nullable String key;
    private Instant time = Instant.EPOCH;
    private Trace trace = Trace.NONE;

    void write(Wave wave, JsonGenerator out) throws IOException {
        int flags = STARTS_WAVE
                | flag(NEW_TIME, !wave.time().equals(time))
                | flag(NEW_TRACE, !wave.trace().equals(trace))
                | flag(SUBMISSION, wave.submitted() != 1 || wave.id() != null)
                | flag(ORIGIN, wave.origin() != 0);
        List<Entry> entries = wave.entries();
        for (int i = 0; i < entries.size(); i++) {
            write(entries.get(i), i == 0 ? flags : 0, wave, out);
        }
    }

    private static int flag(int flag, boolean isSet) {
        return isSet ? flag : 0;
    }

    private void write(Entry entry, int waveFlags, Wave wave, JsonGenerator out) throws IOException {
        Tuple tuple = entry.tuple();
        JsonObject payload = tuple.payload();
        boolean plain = tuple.kind() == Kind.FACT
                && payload.size() == 2
                && payload.name(0).equals("factType")
                && payload.name(1).equals("data");
        int flags = waveFlags
                | (plain ? 0 : KINDS.indexOf(tuple.kind()) + 1)
                | flag(NEW_KEY, !Objects.equals(tuple.key(), key))
                | flag(BY, entry.by() != null)
                | flag(entry.cause() == tuple.offset() - 1 ? FOLLOWS : CAUSE, entry.cause() != Entry.NONE)
                | flag(SINCE, entry.since() != Entry.NONE)
                | flag(
                        entry.heardBy().size() == 1 ? HEARD_BY_ONE : HEARD_BY_MANY,
                        !entry.heardBy().isEmpty())
                | flag(NOTES, !entry.notes().isEmpty());
        out.writeNumber(flags);
        if ((flags & NEW_TIME) != 0) {
            out.writeNumber(wave.time().toEpochMilli() - time.toEpochMilli());
            time = wave.time();
        }
        if ((flags & NEW_TRACE) != 0) {
            trace = wave.trace();
            JsonTokens.write(trace.toJson(), out);
        }
        if ((flags & ORIGIN) != 0) {
            out.writeNumber(wave.origin());
        }
        if ((flags & SUBMISSION) != 0) {
            out.writeNumber(wave.submitted());
            out.writeString(wave.id());
            out.writeNumber(wave.fingerprint());
        }
        if ((flags & NEW_KEY) != 0) {
            key = tuple.key();
            out.writeString(key);
        }
        if (entry.by() != null) {
            out.writeString(entry.by().name());
        }
        if ((flags & CAUSE) != 0) {
            out.writeNumber(tuple.offset() - entry.cause());
        }
        if ((flags & SINCE) != 0) {
            out.writeNumber(tuple.offset() - entry.since());
        }
        if ((flags & HEARD_BY_MANY) != 0) {
            out.writeNumber(entry.heardBy().size());
        }
        for (int i = 0; i < entry.heardBy().size(); i++) {
            out.writeString(entry.heardBy().get(i).name());
        }
        if ((flags & NOTES) != 0) {
            JsonTokens.write(JsonArray.copyOf(entry.notes()), out);
        }
        if (plain) {
            JsonTokens.write(payload.value(0), out);
        }
        values.write(plain ? payload.value(1) : payload, out);
    }

    List<Wave> read(JsonParser in, long firstOffset, int tuples) throws IOException {
        List<Wave> waves = new ArrayList<>();
        for (long offset = firstOffset; offset < firstOffset + tuples; offset++) {
            int flags = (int) number(in);
            if ((flags & NEW_TIME) != 0) {
                time = time.plusMillis(number(in));
            }
            trace = (flags & NEW_TRACE) == 0 ? trace : Trace.fromJson(Envelope.next(in));
            long origin = (flags & ORIGIN) == 0 ? 0 : number(in);
            if ((flags & SUBMISSION) != 0) {
                waves.add(new Wave(
                        new ArrayList<>(),
                        Math.toIntExact(number(in)),
                        Envelope.nextTextOrNull(in),
                        number(in),
                        origin));
            } else if ((flags & STARTS_WAVE) != 0) {
                waves.add(new Wave(new ArrayList<>(4), 1, null, 0, origin));
            }
            waves.get(waves.size() - 1).entries().add(readEntry(in, offset, flags));
        }
        if (in.nextToken() != null) {
            throw new IOException("a block has more than its " + tuples + " tuples");
        }
        return waves;
    }

    private Entry readEntry(JsonParser in, long offset, int flags) throws IOException {
        key = (flags & NEW_KEY) == 0 ? key : Envelope.nextTextOrNull(in);
        DefinitionId by = (flags & BY) == 0 ? null : new DefinitionId(Envelope.nextText(in));
        long cause = (flags & (CAUSE | FOLLOWS)) == 0 ? Entry.NONE : offset - ((flags & CAUSE) == 0 ? 1 : number(in));
        long since = (flags & SINCE) == 0 ? Entry.NONE : offset - number(in);
        List<DefinitionId> heardBy = new ArrayList<>(1);
        for (long left = (flags & HEARD_BY_MANY) == 0 ? flag(1, (flags & HEARD_BY_ONE) != 0) : number(in);
                left > 0;
                left--) {
            heardBy.add(new DefinitionId(Envelope.nextText(in)));
        }
        List<String> notes = (flags & NOTES) == 0
                ? List.of()
                : Envelope.next(in).asArray().stream().map(Json::asString).toList();
        Tuple tuple = (flags & KIND) == 0
                ? new Tuple(
                        offset, Kind.FACT, key, JsonObject.of("factType", Envelope.next(in), "data", values.next(in)))
                : new Tuple(
                        offset,
                        KINDS.get((flags & KIND) - 1),
                        key,
                        values.next(in).asObject());
        return new Entry(tuple, time, trace, by, cause, since, List.copyOf(heardBy), notes);
    }

    private static long number(JsonParser in) throws IOException {
        in.nextToken();
        return in.getLongValue();
    }
}
