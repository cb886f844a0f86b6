package dev.bowline.spring.internal;

import dev.bowline.actors.Machine;
import dev.bowline.server.Server;
import dev.bowline.spring.BowlineProperties;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the HTTP API and the studio on a port of their own. */
final class StudioServer implements Companion {
    private static final Logger LOG = LoggerFactory.getLogger(StudioServer.class);

    private final Machines machines;
    private final BowlineProperties.Studio properties;
    private @Nullable Server server;

    StudioServer(Machines machines, BowlineProperties.Studio properties) {
        this.machines = machines;
        this.properties = properties;
    }

    @Override
    public void start() {
        Server.Builder builder = Server.of(
                        machines.all().stream().map(ManagedMachine::machine).toArray(Machine[]::new))
                .port(Objects.requireNonNull(properties.port(), "bowline.studio.port is empty"))
                .access(
                        properties.host(),
                        properties.token(),
                        properties.allowedHosts().toArray(String[]::new));
        // The server has one set of settings, so among several machines it takes the first's.
        machines.all().stream().limit(1).map(ManagedMachine::settings).forEach(builder::settings);
        server = builder.start();
        LOG.info("the studio is at {}", server.uri());
    }

    @Override
    public void stop() {
        if (server != null) {
            server.close();
            server = null;
        }
    }
}
