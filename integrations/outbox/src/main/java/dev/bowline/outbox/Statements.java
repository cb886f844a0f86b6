package dev.bowline.outbox;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** One connection, on which values go as parameters. Not thread-safe. */
record Statements(Connection connection) {
    interface Work<A, R> {
        R on(A argument) throws SQLException;
    }

    /**
     * Borrows a connection, and gives it back as it was. Meanwhile it has auto-commit on and reads what is committed, whatever the
     * pool's defaults: a lower level would send what rolls back, and a higher one would block or abort the application's transactions.
     */
    static <T> T borrow(DataSource source, Work<Statements, T> work) throws SQLException {
        try (Connection connection = source.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            int level = connection.getTransactionIsolation();
            boolean changes = level != TRANSACTION_READ_COMMITTED
                    && connection.getMetaData().supportsTransactionIsolationLevel(TRANSACTION_READ_COMMITTED);
            if (changes) {
                connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            }
            try (Undo undo = () -> {
                if (changes) {
                    connection.setTransactionIsolation(level);
                }
                connection.setAutoCommit(autoCommit);
            }) {
                return work.on(new Statements(connection));
            }
        }
    }

    String product() throws SQLException {
        return connection.getMetaData().getDatabaseProductName();
    }

    /** Does the work wholly, or if it throws, not at all. */
    <T> T inTransaction(Work<Statements, T> work) throws SQLException {
        connection.setAutoCommit(false);
        try (Undo undo = () -> {
            connection.rollback();
            connection.setAutoCommit(true);
        }) {
            T result = work.on(this);
            connection.commit();
            return result;
        }
    }

    <T> List<T> query(String sql, Work<ResultSet, T> reader, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet row = bind(statement, values).executeQuery()) {
            List<T> rows = new ArrayList<>();
            while (row.next()) {
                rows.add(reader.on(row));
            }
            return rows;
        }
    }

    /** Gives how many rows it changed. */
    int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return bind(statement, values).executeUpdate();
        }
    }

    void updateEach(String sql, List<Object[]> batch) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (Object[] values : batch) {
                bind(statement, values).addBatch();
            }
            statement.executeBatch();
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    /** Unlike a {@code finally}, it does not hide the first exception if it fails too. */
    private interface Undo extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }
}
