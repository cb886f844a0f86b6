package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Sql;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The bytes of blobs, in a table that all machines of a database share. A value in PostgreSQL holds under 1 GiB and is sent whole, so a long
 * blob is cut into pieces: the first in the row {@code DIGEST}, and the others in {@code DIGEST.1} and so on. A connection is
 * borrowed for one piece at a time.
 */
record BlobContent(Sql.Pool pool) {
    /** Stored blobs depend on it, so it must never change. */
    private static final int PIECE_BYTES = 4 << 20;

    private static final int LAST_PIECE_MAX = Integer.MAX_VALUE / PIECE_BYTES;

    /** The first piece goes last, so that a blob is whole once it can be found. A damaged copy is replaced. */
    void write(String digest, byte[] content) {
        for (int piece = (content.length - 1) / PIECE_BYTES; piece >= 0; piece--) {
            String row = rowOf(digest, piece);
            int start = piece * PIECE_BYTES;
            byte[] bytes = Arrays.copyOfRange(content, start, start + Math.min(PIECE_BYTES, content.length - start));
            pool.write(sql -> sql.execute(
                    "INSERT INTO bowline_blob VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET content = excluded.content"
                            + " WHERE bowline_blob.content <> excluded.content",
                    row,
                    bytes));
        }
    }

    /** Locks the rows of a blob, in the order in which they are written, and gives their names. */
    static List<String> lock(Sql sql, String digest) {
        boolean isShort =
                sql.number("SELECT 1 FROM bowline_blob WHERE digest = ? AND length(content) < ?", digest, PIECE_BYTES)
                        > 0;
        String[] rows = IntStream.iterate(isShort ? 0 : LAST_PIECE_MAX, piece -> piece >= 0, piece -> piece - 1)
                .mapToObj(piece -> rowOf(digest, piece))
                .toArray(String[]::new);
        return sql.query(
                "SELECT digest FROM bowline_blob JOIN unnest(?::text[]) WITH ORDINALITY AS rows (digest, place)"
                        + " USING (digest) ORDER BY place FOR UPDATE OF bowline_blob",
                row -> row.getString(1),
                (Object) rows);
    }

    static void delete(Sql sql, List<String> rows) {
        sql.execute("DELETE FROM bowline_blob WHERE digest = ANY (?::text[])", (Object) rows.toArray(String[]::new));
    }

    private static String rowOf(String digest, int piece) {
        return piece == 0 ? digest : digest + "." + piece;
    }

    byte[] read(String digest) {
        // Pieces again, since a put may have cut the long row meanwhile.
        return Digests.checked(
                digest, fromPieces(digest).or(() -> fromLongRow(digest)).or(() -> fromPieces(digest)));
    }

    private Optional<byte[]> fromPieces(String digest) {
        return piece(digest, 0).map(first -> {
            if (first.length < PIECE_BYTES) {
                return first;
            }
            ByteBuffer whole = ByteBuffer.allocate(first.length + lengthAfterFirstPiece(digest));
            whole.put(first);
            for (int piece = 1; piece <= LAST_PIECE_MAX && whole.hasRemaining(); piece++) {
                // One that is lost leaves content that does not match the digest.
                piece(digest, piece).ifPresent(bytes -> whole.put(bytes, 0, Math.min(bytes.length, whole.remaining())));
            }
            return whole.array();
        });
    }

    private Optional<byte[]> piece(String digest, int piece) {
        return pool
                .read(sql -> sql.query(
                        "SELECT content FROM bowline_blob WHERE digest = ? AND length(content) <= ?",
                        row -> row.getBytes(1),
                        rowOf(digest, piece),
                        PIECE_BYTES))
                .stream()
                .findFirst();
    }

    private int lengthAfterFirstPiece(String digest) {
        long length = pool.read(sql -> sql.number(
                "SELECT sum(least(length(content), ?)) FROM bowline_blob"
                        + " WHERE digest = ANY (ARRAY(SELECT ?::text || '.' || generate_series(1, ?)))",
                PIECE_BYTES,
                digest,
                LAST_PIECE_MAX));
        return (int) Math.min(length, Integer.MAX_VALUE - PIECE_BYTES);
    }

    /**
     * The first release stored each blob in one row, which may be too long to send. The server expands it once, and a cursor
     * takes it a slice at a time; a query for each slice would expand all that is before that slice again.
     */
    private Optional<byte[]> fromLongRow(String digest) {
        List<ByteBuffer> found = new ArrayList<>();
        // It writes nothing, but a cursor needs a transaction.
        pool.write(sql -> {
            sql.execute(
                    "DECLARE slices NO SCROLL CURSOR FOR"
                            + " SELECT length(whole), substring(whole FROM generate_series(1, length(whole), ?) FOR ?)"
                            + " FROM (SELECT content || '' AS whole FROM bowline_blob"
                            + " WHERE digest = ? AND length(content) > ? OFFSET 0) AS expanded",
                    PIECE_BYTES,
                    PIECE_BYTES,
                    digest,
                    PIECE_BYTES);
            found.addAll(sql.query(
                    "FETCH slices", row -> ByteBuffer.allocate(row.getInt(1)).put(row.getBytes(2))));
            for (ByteBuffer whole : found) {
                while (whole.hasRemaining()) {
                    sql.query("FETCH slices", row -> whole.put(row.getBytes(2)));
                }
            }
            sql.execute("CLOSE slices");
        });
        return found.stream().findFirst().map(ByteBuffer::array);
    }
}
