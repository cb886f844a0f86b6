package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * Where a log begins, and what must outlive the commits before that. The commit there need not have been written yet.
 *
 * @param removed the last commit that a trim has removed; its number is 0 if none has been
 * @param offset the first that is kept
 * @param time of the last wave that was removed
 */
public record LogStart(CommitStamp removed, long offset, Instant time) {
    public static final LogStart UNTRIMMED = new LogStart(new CommitStamp(0, "", false), 0, Instant.EPOCH);

    private static final String NAME = "the start of the log";

    /** The number of the first commit that is kept. */
    public long commit() {
        return removed.sequence() + 1;
    }

    public boolean isTrimmed() {
        return removed.sequence() > 0;
    }

    /** Throws a {@link TrimmedException} if this offset has been removed. */
    public void requireOffset(long wanted) {
        if (wanted < offset && offset > 0) {
            throw TrimmedException.at(wanted, offset);
        }
    }

    void requireCommit(long sequence) {
        if (sequence < commit() && isTrimmed()) {
            throw new TrimmedException(
                    "commit " + sequence + " has been trimmed; the first offset kept is " + offset, offset);
        }
    }

    byte[] encode() {
        Json cells = JsonArray.of(removed.toJson(), offset, time.toEpochMilli());
        return Envelope.seal(out -> out.write(cells.toString().getBytes(UTF_8)));
    }

    static LogStart decode(byte[] bytes) {
        ByteBuffer body = Envelope.open(bytes, NAME);
        return Envelope.decode(NAME, () -> {
            Row row = new Row(Json.parse(UTF_8.decode(body).toString()).asArray());
            return new LogStart(CommitStamp.fromJson(row.get(0)), row.number(1), Instant.ofEpochMilli(row.number(2)));
        });
    }
}
