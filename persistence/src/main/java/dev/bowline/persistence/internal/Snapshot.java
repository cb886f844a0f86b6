package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import dev.bowline.persistence.internal.migration.VersionOne;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * A machine's state after one commit. The body is the stamp of that commit, as JSON after its length, and then the rows of
 * the state as deflated Smile. A checkpoint holds the same rows.
 */
public record Snapshot(CommitStamp commit, Rows rows) {
    static final String NAME = "the snapshot";

    /** Checks that this is the commit that it follows, and not another journal's with the same number. */
    void requireCutAt(CommitStamp stored, String name) {
        if (!stored.equals(commit)) {
            throw new DamagedJournalException(name + " was cut from another journal");
        }
    }

    public byte[] encode() {
        return Envelope.seal(out -> {
            out.writeUTF(commit.toJson().toString());
            write(rows, out);
        });
    }

    static void write(Rows rows, OutputStream bytes) throws IOException {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        DeflaterOutputStream deflated = new DeflaterOutputStream(bytes, deflater, 8192);
        try {
            try (JsonGenerator out = Envelope.SMILE.createGenerator(deflated)) {
                rows.writeTo(row -> {
                    try {
                        JsonTokens.write(row.cells(), out);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
            }
            deflated.finish();
        } finally {
            deflater.end();
        }
    }

    /** Rows are decoded as they are read. Either step may throw {@link DamagedJournalException}. */
    public static Snapshot decode(byte[] bytes) {
        return decode(bytes, NAME);
    }

    static Snapshot decode(byte[] bytes, String name) {
        ByteBuffer body = Envelope.open(bytes, name);
        return Envelope.decode(name, () -> {
            byte[] stamp = new byte[body.getShort()];
            body.get(stamp);
            return new Snapshot(CommitStamp.fromJson(Json.parse(new String(stamp, UTF_8))), read(body.slice(), name));
        });
    }

    /** The number of the commit that a snapshot of any version follows, by its own checked account. */
    static long commitOf(byte[] bytes) {
        return Envelope.isOld(bytes)
                ? Envelope.decode(NAME, () -> VersionOne.commitOfSnapshot(Envelope.open(bytes, NAME)))
                : decode(bytes).commit().sequence();
    }

    static Rows read(ByteBuffer deflated, String name) {
        return sink -> Envelope.decode(name, () -> {
            InputStream bytes = new ByteArrayInputStream(deflated.array(), deflated.arrayOffset(), deflated.limit());
            try (JsonParser in = Envelope.SMILE.createParser(new InflaterInputStream(bytes))) {
                while (in.nextToken() != null) {
                    sink.accept(new Row(JsonTokens.read(in).asArray()));
                }
                return name;
            }
        });
    }

    /** Why the journal's snapshot is unusable, if it has one that is. */
    public static Optional<String> problemIn(JournalReader journal) {
        try {
            journal.source()
                    .loadSnapshot()
                    .filter(stored -> !Envelope.isOld(stored.bytes())
                            && stored.sequence() >= journal.start().removed().sequence())
                    .ifPresent(stored -> {
                        Snapshot snapshot = decode(stored.bytes());
                        snapshot.requireCutAt(journal.stampAt(stored.sequence()), NAME);
                        snapshot.rows().writeTo(row -> {});
                    });
            return Optional.empty();
        } catch (StorageUnavailableException e) {
            throw e;
        } catch (DamagedJournalException | UncheckedIOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
