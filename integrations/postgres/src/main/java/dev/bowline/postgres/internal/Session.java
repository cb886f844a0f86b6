package dev.bowline.postgres.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One connection. Values always go as parameters, and an error is an {@link UncheckedIOException} that names the database. */
final class Session implements AutoCloseable {
    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Step {
        void run() throws SQLException;
    }

    private final Connection connection;
    private final String database;

    Session(Connection connection, String database) {
        this.connection = connection;
        this.database = database;
    }

    void execute(String sql, Object... values) {
        attempt(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, values).execute();
            }
        });
    }

    <T> List<T> query(String sql, Reader<T> reader, Object... values) {
        List<T> rows = new ArrayList<>();
        attempt(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql);
                    ResultSet row = bind(statement, values).executeQuery()) {
                while (row.next()) {
                    rows.add(reader.read(row));
                }
            }
        });
        return rows;
    }

    /** The first column of the first row; 0 if that is null or there is none. */
    long number(String sql, Object... values) {
        return query(sql, row -> row.getLong(1), values).stream().findFirst().orElse(0L);
    }

    void begin() {
        attempt(() -> connection.setAutoCommit(false));
    }

    void commit() {
        attempt(connection::commit);
    }

    /** What was not committed is dropped. */
    @Override
    public void close() {
        attempt(connection::close);
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    private void attempt(Step step) {
        try {
            step.run();
        } catch (SQLException e) {
            throw new UncheckedIOException(this + ": " + e.getMessage(), new IOException(e));
        }
    }

    @Override
    public String toString() {
        return database;
    }
}
