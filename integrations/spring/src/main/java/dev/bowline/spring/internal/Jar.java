package dev.bowline.spring.internal;

import org.springframework.util.ClassUtils;

/** The optional dependencies, each known by one of its classes. */
enum Jar {
    CLUSTER("bowline-cluster", "dev.bowline.cluster.internal.ClusterPlacement"),
    GPU("bowline-gpu", "dev.bowline.gpu.GraphController"),
    KAFKA("bowline-kafka", "dev.bowline.kafka.KafkaInput"),
    MCP("bowline-mcp", "dev.bowline.mcp.McpController"),
    MODEL("bowline-model", "dev.bowline.model.ModelController"),
    OUTBOX("bowline-outbox", "dev.bowline.outbox.Outbox"),
    POSTGRES("bowline-postgres", "dev.bowline.postgres.internal.PostgresProvider"),
    SERVER("bowline-server", "dev.bowline.server.Server"),
    TRACING("micrometer-tracing", "io.micrometer.tracing.Tracer"),
    TRANSACTIONS("spring-tx", "org.springframework.transaction.support.TransactionSynchronizationManager");

    private final String artifact;
    private final boolean isPresent;

    Jar(String artifact, String className) {
        this.artifact = artifact;
        this.isPresent = ClassUtils.isPresent(className, Jar.class.getClassLoader());
    }

    boolean isPresent() {
        return isPresent;
    }

    void require(String property) {
        if (!isPresent) {
            throw new IllegalStateException(property + " needs " + artifact + " on the class path");
        }
    }
}
