package dev.bowline.server;

import java.time.Duration;
import java.util.function.Supplier;
import org.apache.pekko.http.javadsl.server.Route;

/** Keeps the requests to a machine that is away from using up the server's connections. */
sealed interface Gate permits OutageGate, NodeGate {
    Duration POLL_EVERY = Duration.ofMillis(250);

    /** For a request that is given up. */
    String SEND_AGAIN = "A submission may yet be written, so send it again under the same id";

    Route guard(Supplier<Route> inner);
}
