package dev.bowline.persistence.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** One connection. Values always go as parameters, and an error names the database. Not thread-safe. */
public final class Sql implements AutoCloseable {
    /** Where connections come from. */
    public interface Pool {
        /** Does this on a connection that sees all that is committed. */
        <T> T read(Function<Sql, T> work);

        /** Does this in one transaction. */
        void write(Consumer<Sql> work);
    }

    /** Reads the current row. */
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final Function<SQLException, RuntimeException> failure;

    public Sql(Connection connection, Function<SQLException, RuntimeException> failure) {
        this.connection = connection;
        this.failure = failure;
    }

    public void execute(String sql, Object... values) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values).execute();
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    /** For a statement that has no parameters, and does its work a row at a time. */
    void executeToEnd(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    /** Gives rows for as long as the reader says true. */
    public void scan(String sql, Reader<Boolean> reader, Object... values) {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet row = bind(statement, values).executeQuery()) {
            boolean wanted = true;
            while (wanted && row.next()) {
                wanted = reader.read(row);
            }
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    public <T> List<T> query(String sql, Reader<T> reader, Object... values) {
        List<T> rows = new ArrayList<>();
        scan(sql, row -> rows.add(reader.read(row)), values);
        return rows;
    }

    /** The first column of the first row; 0 if that is null or there is none. */
    public long number(String sql, Object... values) {
        return query(sql, row -> row.getLong(1), values).stream().findFirst().orElse(0L);
    }

    /** Does the work wholly, or if it throws, not at all. */
    public <T> T inTransaction(Function<Sql, T> work) {
        return inTransaction("BEGIN", work);
    }

    <T> T inTransaction(String begin, Function<Sql, T> work) {
        execute(begin);
        try {
            T result = work.apply(this);
            execute("COMMIT");
            return result;
        } catch (RuntimeException | Error e) {
            try {
                execute("ROLLBACK");
            } catch (RuntimeException ended) {
                e.addSuppressed(ended);
            }
            throw e;
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }
}
