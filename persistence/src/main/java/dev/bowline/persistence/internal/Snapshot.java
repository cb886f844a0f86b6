package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * A machine's state after one commit. The body is a header {@code [sequence, millis, epoch, imported]} that identifies
 * that commit, and then the rows.
 */
public record Snapshot(CommitStamp commit, Rows rows) {
    private static final String NAME = "the snapshot";

    /** Checks that this is the commit that it follows, and not another journal's with the same number. */
    public void requireCutAt(Commit stored) {
        if (!stored.origin().equals(commit)) {
            throw new DamagedJournalException(NAME + " was cut from another journal");
        }
    }

    public byte[] encode() {
        return Envelope.seal(out -> {
            JsonTokens.write(commit.toJson(), out);
            rows.writeTo(row -> {
                try {
                    JsonTokens.write(row.cells(), out);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        });
    }

    /** Rows are decoded as they are read. Either step may throw {@link DamagedJournalException}. */
    public static Snapshot decode(byte[] bytes) {
        CommitStamp commit = Envelope.open(bytes, NAME, in -> CommitStamp.fromJson(Envelope.next(in)));
        return new Snapshot(
                commit,
                sink -> Envelope.open(bytes, NAME, in -> {
                    Json header = Envelope.next(in);
                    while (in.nextToken() != null) {
                        sink.accept(new Row(JsonTokens.read(in).asArray()));
                    }
                    return header;
                }));
    }
}
