package dev.bowline.server;

import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.pekko.NotUsed;
import org.apache.pekko.japi.pf.PFBuilder;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** Writes the tuples of one response, as JSONL or as server-sent events. A large tuple is counted until the client has it. */
final class TupleText {
    private static final int CHUNK_BYTES = 8 << 10;
    private static final Duration ROOM_RETRY = Duration.ofMillis(100);

    /** The tuple has been let go. The stream goes on from it once there is room for so many bytes. */
    private static final class NoRoom extends RuntimeException {
        final long offset;
        final long bytes;

        NoRoom(long offset, long bytes) {
            super("there is no room for the tuple at offset " + offset, null, false, false);
            this.offset = offset;
            this.bytes = bytes;
        }
    }

    private final Spool spool;
    private final boolean events;
    private final LongFunction<Source<Tuple, NotUsed>> tuplesFrom;
    private long left;

    TupleText(Room room, boolean events, long limit, LongFunction<Source<Tuple, NotUsed>> tuplesFrom) {
        this.spool = new Spool(room);
        this.events = events;
        this.left = limit;
        this.tuplesFrom = tuplesFrom;
    }

    /** It can be run once. */
    Source<ByteString, ?> from(long offset) {
        return lines(offset)
                .recoverWithRetries(
                        -1,
                        new PFBuilder<Throwable, Source<ByteString, NotUsed>>()
                                .match(NoRoom.class, this::resume)
                                .build())
                .batchWeighted(CHUNK_BYTES, line -> (long) line.size(), line -> line, ByteString::concat)
                .watchTermination((unused, ended) -> ended.whenComplete((done, failure) -> spool.close()));
    }

    private Source<ByteString, NotUsed> lines(long offset) {
        return tuplesFrom.apply(offset).take(left).mapConcat(this::line);
    }

    private Iterable<ByteString> line(Tuple tuple) {
        String before = events ? "id: " + tuple.offset() + "\ndata: " : "";
        String after = events ? "\n\n" : "\n";
        JsonObject json = tuple.toJson();
        Iterable<ByteString> line;
        try {
            line = json.weight() <= Responses.SMALL_WEIGHT
                    ? List.of(ByteString.fromString(before + json + after))
                    : spool.print(before, json, after).awaitClient();
        } catch (HttpError refused) {
            throw refused.status() == 429 ? new NoRoom(tuple.offset(), json.weight()) : refused;
        }
        left--;
        return line;
    }

    private Source<ByteString, NotUsed> resume(NoRoom stopped) {
        return Source.tick(ROOM_RETRY, ROOM_RETRY, stopped.bytes)
                .filter(this::reserved)
                .take(1)
                .flatMapConcat(bytes -> lines(stopped.offset))
                .mapMaterializedValue(ticks -> NotUsed.getInstance());
    }

    private boolean reserved(long bytes) {
        try {
            spool.reserve(bytes);
            spool.awaitClient();
            return true;
        } catch (HttpError refused) {
            if (refused.status() != 429) {
                throw refused;
            }
            return false;
        }
    }
}
