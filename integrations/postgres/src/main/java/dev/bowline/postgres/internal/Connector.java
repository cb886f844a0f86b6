package dev.bowline.postgres.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** One of the two ways to a database. Two are equal if they lead the same way, and {@code toString} holds no password. */
sealed interface Connector permits UrlConnector, DataSourceConnector {
    /** A session that is Bowline's alone until it is closed. It commits each statement, and gives up after this long. */
    Connection connect(Duration patience, boolean isPooled) throws SQLException;

    /** Breaks the pools' connections, so that their calls do not wait for a server that has gone silent. It does not block. */
    void breakPooled();
}
