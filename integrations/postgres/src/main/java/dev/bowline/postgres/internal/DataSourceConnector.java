package dev.bowline.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import dev.bowline.persistence.internal.Outages;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Borrows connections from the application's {@code DataSource}. */
final class DataSourceConnector implements Connector {
    /** How HikariCP, DBCP, Tomcat's pool, and c3p0 and Oracle's UCP tell their sizes. */
    private static final Set<String> SIZE_GETTERS =
            Set.of("getMaximumPoolSize", "getMaxTotal", "getMaxActive", "getMaxPoolSize");

    private final DataSource dataSource;
    private volatile boolean hasLent;

    DataSourceConnector(DataSource dataSource) {
        this.dataSource = dataSource;
    }

    /** It asks on a new thread, which is in none of the application's transactions and can be given up on. */
    @Override
    public Connection connect(Duration patience, boolean isPooled) throws SQLException {
        CompletableFuture<Connection> lent = new CompletableFuture<>();
        Thread borrower = Loan.inBackground(() -> {
            try {
                Connection connection = Loan.take(dataSource, patience, isPooled);
                if (!lent.complete(connection)) {
                    connection.close();
                }
            } catch (SQLException | RuntimeException e) {
                lent.completeExceptionally(e);
            }
        });
        try {
            Connection connection =
                    lent.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
            hasLent = true;
            return connection;
        } catch (CompletionException e) {
            borrower.interrupt();
            throw explain(e.getCause());
        }
    }

    /** A pool that has nothing to lend says so in its own way, but with no SQLSTATE, since no server has refused it. */
    private SQLException explain(@Nullable Throwable problem) {
        if (problem instanceof Loan.NotPostgres wrong) {
            throw wrong;
        }
        boolean timedOut = problem instanceof TimeoutException;
        SQLException failure = problem instanceof SQLException known
                ? known
                : new SQLException(timedOut ? "it gave none within lock-timeout" : String.valueOf(problem), problem);
        if (Outages.hasState(failure) || !(timedOut || hasLent || Outages.isOutage(failure))) {
            return failure;
        }
        boolean hasRoom = hikari().filter(pool -> pool.getHikariPoolMXBean() == null
                        || pool.getHikariPoolMXBean().getActiveConnections() < pool.getMaximumPoolSize())
                .isPresent();
        return hasRoom
                ? new SQLException(failure.getMessage(), "08001", failure)
                : new SQLException("no connection is free: " + failure.getMessage(), Outages.POOL_EXHAUSTED, failure);
    }

    /** Refuses a pool that would have no connection left if Bowline held so many more. One that tells no size passes. */
    void requireRoomFor(int more) {
        long held = Loan.from(dataSource).count() + more;
        Object pool = hikari().<Object>map(own -> own).orElse(dataSource);
        int size = Stream.of(pool.getClass().getMethods())
                .filter(getter -> SIZE_GETTERS.contains(getter.getName()) && getter.getParameterCount() == 0)
                .mapToInt(getter -> {
                    try {
                        return getter.invoke(pool) instanceof Integer told ? told : 0;
                    } catch (ReflectiveOperationException hidden) {
                        return 0;
                    }
                })
                .max()
                .orElse(0);
        if (size > 0 && size <= held) {
            throw new IllegalArgumentException(this + " is a pool of " + size + " connections, and Bowline would hold "
                    + held + ". Make it larger by those that the application needs");
        }
    }

    private Optional<HikariDataSource> hikari() {
        try {
            return dataSource.isWrapperFor(HikariDataSource.class)
                    ? Optional.of(dataSource.unwrap(HikariDataSource.class))
                    : Optional.empty();
        } catch (SQLException | UnsupportedOperationException opaque) {
            return Optional.empty();
        }
    }

    @Override
    public void breakPooled() {
        Loan.from(dataSource).forEach(Loan::breakIfPooled);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DataSourceConnector that && dataSource.equals(that.dataSource);
    }

    @Override
    public int hashCode() {
        return dataSource.hashCode();
    }

    @Override
    public String toString() {
        return "the application's DataSource";
    }
}
