package dev.bowline.server.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** The entries and gists of the latest tuples, in blocks. A full block's gists are compressed. */
final class Entries {
    static final int BLOCK = 512;

    private static final class Block {
        final Entry[] entries = new Entry[BLOCK];
        byte[] gists = new byte[0];
    }

    private final List<Block> blocks = new ArrayList<>();
    private final List<String> newestGists = new ArrayList<>();
    private long first;
    private long end;
    private long unpackedBlock = -1;
    private List<String> unpacked = List.of();

    /** The oldest offset that is still held. */
    long first() {
        return first;
    }

    long end() {
        return end;
    }

    void add(Entry entry, String gist) {
        if (end % BLOCK == 0) {
            blocks.add(new Block());
        }
        Block block = blockOf(end);
        block.entries[(int) (end++ % BLOCK)] = entry;
        newestGists.add(gist);
        if (end % BLOCK == 0) {
            block.gists = pack(String.join("\n", newestGists));
            newestGists.clear();
        }
    }

    Entry get(long offset) {
        return blockOf(offset).entries[(int) (offset % BLOCK)];
    }

    String gist(long offset) {
        if (offset / BLOCK == end / BLOCK) {
            return newestGists.get((int) (offset % BLOCK));
        } else if (offset / BLOCK != unpackedBlock) {
            unpacked = List.of(unpack(blockOf(offset).gists).split("\n", -1));
            unpackedBlock = offset / BLOCK;
        }
        return unpacked.get((int) (offset % BLOCK));
    }

    /** Forgets the blocks that lie wholly before this offset. */
    void dropBefore(long offset) {
        int count = (int) ((offset - first) / BLOCK);
        blocks.subList(0, count).clear();
        first += (long) count * BLOCK;
    }

    private Block blockOf(long offset) {
        return blocks.get((int) ((offset - first) / BLOCK));
    }

    private static byte[] pack(String text) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (OutputStream out = new DeflaterOutputStream(packed, deflater)) {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        return packed.toByteArray();
    }

    private static String unpack(byte[] packed) {
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
