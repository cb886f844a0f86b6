package dev.bowline.spring;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code bowline}. Any other key there fails the start.
 *
 * @param machines Machines by id. Each is a bean.
 * @param studio The HTTP API and the studio.
 * @param storageTimeout How long the start waits for a journal that is unavailable. Recovery itself has no limit.
 */
@ConfigurationProperties(prefix = "bowline", ignoreUnknownFields = false)
public record BowlineProperties(
        @DefaultValue Map<String, MachineProperties> machines,
        @DefaultValue Studio studio,
        @DefaultValue("1m") Duration storageTimeout) {

    /**
     * One machine.
     *
     * @param programme The programme's YAML file or its folder, after classpath: or file:.
     * @param dataDirectory Where its journal is kept, in a folder named by its id.
     * @param dataSource The name of a DataSource bean for PostgreSQL, to keep its journal there.
     * @param allowDroppingState Whether a changed programme may drop any state that it cannot keep.
     * @param allowDroppingStateOf The knots and binds whose state a changed programme may drop.
     * @param retest The knots whose clews this start tests again.
     * @param redefine The knots and binds to define afresh if they no longer give what the log holds.
     * @param settings Settings of Bowline's reference.conf without their prefix, such as journal.keep.
     * @param kafka Kafka inputs and outputs. They need bowline-kafka.
     * @param outbox Its outbox. It needs bowline-outbox.
     * @param pekko Settings of its actor system without their prefix, such as cluster.seed-nodes.
     */
    public record MachineProperties(
            @Nullable String programme,
            @Nullable String dataDirectory,
            @Nullable String dataSource,
            boolean allowDroppingState,
            @DefaultValue List<String> allowDroppingStateOf,
            @DefaultValue List<String> retest,
            @DefaultValue List<String> redefine,
            @DefaultValue Map<String, String> settings,
            @DefaultValue Map<String, String> kafka,
            @DefaultValue OutboxProperties outbox,
            @DefaultValue Map<String, String> pekko) {}

    /**
     * One machine's outbox.
     *
     * @param enabled Whether the machine has one.
     * @param dataSource The name of the DataSource bean whose transactions it joins, if that is not the primary one.
     * @param poll How often it looks for rows that other processes have committed.
     */
    public record OutboxProperties(
            @DefaultValue("true") boolean enabled,
            @Nullable String dataSource,
            @DefaultValue("250ms") Duration poll) {}

    /**
     * The HTTP API and the studio, for all the machines.
     *
     * @param port Serves them on this port, or with 0 on a free one. It needs bowline-server.
     * @param host The address to bind. Beyond loopback it needs a token.
     * @param token The bearer token that each request must give.
     * @param allowedHosts Other names that clients call it by.
     */
    public record Studio(
            @Nullable Integer port,
            @DefaultValue("127.0.0.1") String host,
            @Nullable String token,
            @DefaultValue List<String> allowedHosts) {}
}
