package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.migration.VersionOne;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/**
 * A commit as bytes. Its body is a run of sections, each of which starts with its length:
 *
 * <ol>
 *   <li>the header, as Smile: {@code [[sequence, epoch, imported], rules, firstOffset, checkpoint, bookmarks]};
 *   <li>the state if it is a checkpoint, and otherwise nothing;
 *   <li>for each block, after its number of tuples, a section of the {@linkplain KeyIndex#hashOf hashes} of its keys and one of
 *       its {@linkplain BlockCodec waves}.
 * </ol>
 */
public final class CommitCodec {
    /** A block ends with the wave that brings it to this many tuples, or to fewer if they are large. */
    private static final int BLOCK_TUPLES = 256;

    private static final int LARGE_BLOCK_TUPLES = 16;
    private static final int LARGE_BLOCK_BYTES = 64 << 10;

    private CommitCodec() {}

    public static byte[] encode(Commit commit) {
        return Envelope.seal(out -> {
            ByteArrayOutputStream section = new ByteArrayOutputStream(1024);
            try (JsonGenerator header = Envelope.SMILE.createGenerator(section)) {
                JsonTokens.write(headerOf(commit), header);
            }
            flush(section, out);
            if (commit.state() != null) {
                Snapshot.write(commit.state(), section);
            }
            flush(section, out);
            for (Iterator<Wave> waves = commit.waves().iterator(); waves.hasNext(); ) {
                writeBlock(waves, section, out);
            }
        });
    }

    private static Json headerOf(Commit commit) {
        List<JsonArray> bookmarks = commit.bookmarks().stream()
                .map(mark -> JsonArray.of(mark.source(), mark.sequence(), mark.place()))
                .toList();
        return JsonArray.of(
                commit.stamp().toJson(),
                commit.rules(),
                commit.firstOffset(),
                commit.checkpoint(),
                JsonArray.copyOf(bookmarks));
    }

    private static void writeBlock(Iterator<Wave> waves, ByteArrayOutputStream section, DataOutputStream out)
            throws IOException {
        List<Wave> block = new ArrayList<>();
        int tuples = 0;
        try (JsonGenerator smile = Envelope.SMILE.createGenerator(section)) {
            BlockCodec codec = new BlockCodec();
            while (waves.hasNext()
                    && tuples < (section.size() < LARGE_BLOCK_BYTES ? BLOCK_TUPLES : LARGE_BLOCK_TUPLES)) {
                Wave wave = waves.next();
                codec.write(wave, smile);
                block.add(wave);
                tuples += wave.entries().size();
            }
        }
        ByteBuffer hashes = hashesOf(block, tuples);
        out.writeInt(tuples);
        out.writeInt(hashes.limit());
        out.write(hashes.array(), hashes.arrayOffset(), hashes.limit());
        flush(section, out);
    }

    private static ByteBuffer hashesOf(List<Wave> waves, int tuples) {
        ByteBuffer hashes = ByteBuffer.allocate(tuples * Integer.BYTES);
        String last = null;
        for (Wave wave : waves) {
            for (int i = 0; i < wave.entries().size(); i++) {
                String key = wave.entries().get(i).tuple().key();
                if (hashes.position() == 0 || !Objects.equals(key, last)) {
                    hashes.putInt(KeyIndex.hashOf(key));
                    last = key;
                }
            }
        }
        return hashes.flip();
    }

    private static void flush(ByteArrayOutputStream section, DataOutputStream out) throws IOException {
        out.writeInt(section.size());
        section.writeTo(out);
        section.reset();
    }

    public static Commit decode(byte[] bytes) {
        return open(bytes, "a commit").decode();
    }

    /** Checks the bytes and reads their header, or throws a {@link DamagedJournalException} that calls them by this name. */
    static StoredCommit open(byte[] bytes, String name) {
        ByteBuffer body = Envelope.open(bytes, name);
        StoredCommit stored = Envelope.decode(
                name, () -> Envelope.isOld(bytes) ? inOneBlock(VersionOne.commit(body), bytes) : read(body, bytes));
        if (stored.header().rules() > Rules.TODAY) {
            throw new DamagedJournalException(name + " was derived by rules "
                    + stored.header().rules() + " of a newer release of Bowline; this one has rules " + Rules.TODAY);
        }
        return stored;
    }

    private static StoredCommit inOneBlock(Commit commit, byte[] bytes) {
        wellFormed(commit.waves());
        int tuples = (int) (commit.nextOffset() - commit.firstOffset());
        StoredCommit.Block block = new StoredCommit.Block(
                commit.firstOffset(), tuples, hashesOf(commit.waves(), tuples).asIntBuffer(), commit::waves);
        return new StoredCommit(commit.withWaves(List.of()), List.of(block), bytes);
    }

    private static StoredCommit read(ByteBuffer body, byte[] bytes) throws IOException {
        Row header;
        try (JsonParser in = Envelope.parser(section(body))) {
            header = new Row(Envelope.next(in).asArray());
        }
        CommitStamp stamp = CommitStamp.fromJson(header.get(0));
        ByteBuffer state = section(body);
        List<StoredCommit.Block> blocks = new ArrayList<>();
        for (long offset = header.number(2);
                body.hasRemaining();
                offset = blocks.get(blocks.size() - 1).nextOffset()) {
            long first = offset;
            int tuples = body.getInt();
            ByteBuffer hashes = section(body);
            ByteBuffer waves = section(body);
            if (tuples < 1 || tuples > waves.remaining()) {
                throw new IOException("a block of " + waves.remaining() + " bytes cannot have " + tuples + " tuples");
            }
            blocks.add(new StoredCommit.Block(
                    first,
                    tuples,
                    hashes.asIntBuffer(),
                    () -> Envelope.decode("at offset " + first + ": commit " + stamp.sequence(), () -> {
                        try (JsonParser in = Envelope.parser(waves)) {
                            return wellFormed(new BlockCodec().read(in, first, tuples));
                        }
                    })));
        }
        Commit commit = new Commit(
                stamp,
                (int) header.number(1),
                header.number(2),
                List.of(),
                bookmarks(header.get(4)),
                header.number(3),
                state.hasRemaining() ? Snapshot.read(state, "the checkpoint in commit " + stamp.sequence()) : null);
        return new StoredCommit(commit, blocks, bytes);
    }

    /** Checks what all readers of a wave take for granted. */
    private static List<Wave> wellFormed(List<Wave> waves) {
        for (Wave wave : waves) {
            int size = wave.entries().size();
            if (size == 0 || wave.submitted() < 0 || wave.submitted() > size) {
                throw new IllegalArgumentException(
                        "a wave has " + size + " tuples, and " + wave.submitted() + " submitted");
            }
            for (Entry entry : wave.entries()) {
                if (entry.tuple().kind() == Kind.FACT) {
                    Fact unused = entry.tuple().fact();
                }
            }
        }
        return waves;
    }

    public static List<Bookmark> bookmarks(Json list) {
        return list.asArray().stream()
                .map(cells -> new Row(cells.asArray()))
                .map(mark ->
                        new Bookmark(mark.text(0), mark.number(1), mark.get(2).asObject()))
                .toList();
    }

    private static ByteBuffer section(ByteBuffer body) {
        int length = body.getInt();
        ByteBuffer section = body.slice(body.position(), length);
        body.position(body.position() + length);
        return section;
    }
}
