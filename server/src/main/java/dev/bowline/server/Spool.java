package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.pekko.util.ByteString;

/**
 * Bytes on their way from or to a client, in small pages that are claimed as they are written and given back as they are read.
 * One thread at a time may use it, and any may close it. Where the claim is refused, it throws that {@link HttpError}.
 */
final class Spool extends OutputStream implements Iterable<ByteString> {
    static final int PAGE_BYTES = 16 << 10;

    private final Room.Claim claim;
    private final Queue<byte[]> pages = new ConcurrentLinkedQueue<>();
    private ByteArrayOutputStream last = new ByteArrayOutputStream();
    private long size;
    /** Claimed, and yet to be written. */
    private long reserved;

    Spool(Room room) {
        claim = room.claim();
    }

    Room.Claim claim() {
        return claim;
    }

    /** How many bytes have been written and not read. */
    long size() {
        return size;
    }

    /** Makes sure of room for so many bytes more. */
    void reserve(long bytes) {
        if (bytes > reserved) {
            claim.add(bytes - reserved);
            reserved = bytes;
        }
    }

    /** From now on it waits for its client, and is emptied if that stalls while others need the room. */
    Spool awaitClient() {
        claim.awaitClient(pages::clear);
        return this;
    }

    /** Writes the value between two pieces of text. If it is refused, what was unread is lost. */
    Spool print(String before, Json value, String after) {
        claim.keep();
        try {
            reserve(value.weight());
            Writer text = new OutputStreamWriter(this, UTF_8).append(before);
            value.writeTo(text);
            text.append(after).flush();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (HttpError refused) {
            pages.clear();
            last.reset();
            giveBack(size);
            throw refused;
        }
    }

    @Override
    public void write(int one) {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        reserve(length);
        reserved -= length;
        size += length;
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, PAGE_BYTES - last.size());
            last.write(bytes, offset + done, count);
            done += count;
            if (last.size() == PAGE_BYTES) {
                pages.add(last.toByteArray());
                last.reset();
            }
        }
    }

    private byte[] takePage() {
        byte[] page = pages.poll();
        if (page == null) {
            page = last.toByteArray();
            last = new ByteArrayOutputStream();
        }
        giveBack(page.length);
        return page;
    }

    private void giveBack(long bytes) {
        claim.add(-bytes - reserved);
        size -= bytes;
        reserved = 0;
    }

    /** Reads it to its end. */
    @Override
    public Iterator<ByteString> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return size > 0;
            }

            @Override
            public ByteString next() {
                return ByteString.fromArrayUnsafe(takePage());
            }
        };
    }

    /** Reads it to its end. */
    @SuppressWarnings("JdkObsolete")
    InputStream input() {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return size > 0;
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream(takePage());
            }
        });
    }

    @Override
    public void close() {
        claim.close();
        pages.clear();
    }
}
