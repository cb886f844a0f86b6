package dev.bowline.postgres.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Sql;

/** Blobs in a table that all machines of a database share. Blobs are few and large, so each call makes its own connection. */
final class PostgresBlobs implements BlobStore {
    private final Postgres database;

    private PostgresBlobs(Postgres database) {
        this.database = database;
    }

    static BlobStore in(Postgres database) {
        return new PostgresBlobs(database);
    }

    @Override
    public String put(byte[] content) {
        return database.transact(sql -> put(sql, content));
    }

    /** A damaged copy that is there already is replaced. */
    static String put(Sql sql, byte[] content) {
        String digest = Digests.of(content);
        sql.execute(
                "INSERT INTO bowline_blob VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET content = excluded.content"
                        + " WHERE bowline_blob.content <> excluded.content",
                digest,
                content);
        return digest;
    }

    @Override
    public byte[] get(String digest) {
        try (Sql sql = database.connect()) {
            return Digests.checked(
                    digest,
                    sql
                            .query("SELECT content FROM bowline_blob WHERE digest = ?", row -> row.getBytes(1), digest)
                            .stream()
                            .findFirst());
        }
    }
}
