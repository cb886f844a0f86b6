package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** A connection of the application's, while Bowline has it. It goes back as it came, or else closed, so that nobody gets it again. */
final class Loan implements InvocationHandler {
    static final class NotPostgres extends IllegalArgumentException {
        NotPostgres(String product) {
            super("the application's DataSource leads to " + product + ", and a journal needs PostgreSQL");
        }
    }

    private static final Set<Loan> OUT = ConcurrentHashMap.newKeySet();

    private static final String OWN_SETTINGS = " source = 'session' AND name NOT LIKE 'transaction%'";
    private static final String SAVE = "SELECT json_object_agg(name, setting) FROM pg_settings WHERE" + OWN_SETTINGS;

    /** A setting that was not saved gets null, which resets it. */
    private static final String RESTORE = "SELECT set_config(name, value, false) FROM pg_settings"
            + " LEFT JOIN json_each_text(?::json) ON key = name WHERE setting IS DISTINCT FROM value AND"
            + OWN_SETTINGS;

    private static final String MAKE_OURS = "SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES"
            + " ('application_name', ?), ('idle_session_timeout', '0'))"
            + " AS wanted (name, value) USING (name)";

    private final DataSource lender;
    private final Connection lent;

    /** The driver's own, if it can be had: a wrapper may log values, or move to another server and so lose a lock unseen. */
    private final Connection session;

    private final boolean isPooled;
    private final Duration patience;
    private final boolean wasAutoCommit;
    private final boolean wasReadOnly;
    private final int oldTimeoutMillis;
    private final @Nullable String oldSettings;

    private Loan(DataSource lender, Connection lent, Duration patience, boolean isPooled) throws SQLException {
        this.lender = lender;
        this.lent = lent;
        this.session =
                lent.isWrapperFor(PGConnection.class) && lent.unwrap(PGConnection.class) instanceof Connection own
                        ? own
                        : lent;
        this.isPooled = isPooled;
        this.patience = patience;
        this.wasAutoCommit = session.getAutoCommit();
        this.wasReadOnly = session.isReadOnly();
        this.oldTimeoutMillis = session.getNetworkTimeout();
        try {
            session.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
            session.setAutoCommit(true);
            session.setReadOnly(false);
            this.oldSettings = sql().query(SAVE, row -> row.getString(1)).get(0);
            sql().execute(MAKE_OURS, Postgres.PROCESS);
        } catch (SQLException | RuntimeException e) {
            discard();
            throw e;
        }
    }

    /** A connection that is given back when it is closed. */
    static Connection take(DataSource lender, Duration patience, boolean isPooled) throws SQLException {
        Connection lent = lender.getConnection();
        try {
            String product = lent.getMetaData().getDatabaseProductName();
            if (!product.equals("PostgreSQL")) {
                throw new NotPostgres(product);
            }
            Loan loan = new Loan(lender, lent, patience, isPooled);
            OUT.add(loan);
            return (Connection)
                    Proxy.newProxyInstance(Loan.class.getClassLoader(), new Class<?>[] {Connection.class}, loan);
        } catch (SQLException | RuntimeException e) {
            try (lent) {
                throw e;
            }
        }
    }

    /** Those that this JVM has not yet given back. */
    static Stream<Loan> from(DataSource lender) {
        return OUT.stream().filter(loan -> loan.lender.equals(lender));
    }

    static Thread inBackground(Runnable work) {
        Thread thread = new Thread(null, work, "bowline-borrower", 0, false);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Once it is back the session is another's, so no call reaches it. */
    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        if (method.getName().equals("close")) {
            giveBack();
            return null;
        } else if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                    ? (Object) (proxy == arguments[0])
                    : method.invoke(this, arguments);
        } else if (!OUT.contains(this)) {
            if (method.getName().equals("isClosed")) {
                return true;
            }
            throw new SQLException("the connection has been given back", "08003");
        }
        try {
            return method.invoke(session, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    void breakIfPooled() {
        if (isPooled && OUT.remove(this)) {
            inBackground(this::discard);
        }
    }

    private void giveBack() {
        if (OUT.remove(this)) {
            try {
                restore();
                lent.close();
            } catch (SQLException | RuntimeException broken) {
                discard();
            }
        }
    }

    private void restore() throws SQLException {
        session.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
        session.setAutoCommit(false);
        session.rollback();
        session.setAutoCommit(true);
        sql().execute("SELECT pg_advisory_unlock_all()");
        sql().execute(RESTORE, oldSettings == null ? "{}" : oldSettings);
        session.setReadOnly(wasReadOnly);
        session.setAutoCommit(wasAutoCommit);
        session.setNetworkTimeout(Runnable::run, oldTimeoutMillis);
    }

    private void discard() {
        try (lent) {
            session.abort(Runnable::run);
            // A pool learns that a connection is broken from a call that fails.
            lent.createStatement().close();
        } catch (SQLException expected) {
            // It is closed.
        }
    }

    private Sql sql() {
        return new Sql(session, IllegalStateException::new);
    }
}
