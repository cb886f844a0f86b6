package dev.bowline.persistence.internal;

import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Wave;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A commit whose checksum and header have been read. Its waves are decoded a block at a time, when they are asked for.
 *
 * @param header the commit without its waves
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredCommit(Commit header, List<Block> blocks, byte[] bytes) {
    /** A few whole waves, and the hashes of their keys. */
    public record Block(long firstOffset, int tuples, IntBuffer keys, Supplier<List<Wave>> waves) {
        long nextOffset() {
            return firstOffset + tuples;
        }

        boolean mayHold(int hash) {
            for (int i = 0; i < keys.limit(); i++) {
                if (keys.get(i) == hash) {
                    return true;
                }
            }
            return false;
        }
    }

    public long sequence() {
        return header.sequence();
    }

    public long nextOffset() {
        return blocks.isEmpty()
                ? header.firstOffset()
                : blocks.get(blocks.size() - 1).nextOffset();
    }

    /** Whether it is in the format of an earlier release, which stored no causes. */
    public boolean isOld() {
        return Envelope.isOld(bytes);
    }

    public Commit decode() {
        List<Wave> waves = new ArrayList<>();
        blocks.forEach(block -> waves.addAll(block.waves().get()));
        return header.withWaves(waves);
    }
}
