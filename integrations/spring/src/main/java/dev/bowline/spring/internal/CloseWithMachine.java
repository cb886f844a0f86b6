package dev.bowline.spring.internal;

import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** An application with no web server has no liveness probe. So it ends when a machine does, and its supervisor can start it again. */
final class CloseWithMachine implements Companion {
    private static final Logger LOG = LoggerFactory.getLogger(CloseWithMachine.class);

    private final Machines machines;
    private final ConfigurableApplicationContext context;
    private CompletableFuture<String> ended = new CompletableFuture<>();

    CloseWithMachine(Machines machines, ConfigurableApplicationContext context) {
        this.machines = machines;
        this.context = context;
    }

    /** The servlet and the reactive interface have no common parent, and their jars are optional. */
    private boolean isWeb() {
        return ClassUtils.getAllInterfacesAsSet(context).stream()
                .anyMatch(type -> type.getSimpleName().endsWith("WebApplicationContext"));
    }

    @Override
    public void start() {
        CompletableFuture<String> firstEnded = new CompletableFuture<>();
        ended = firstEnded;
        if (!isWeb()) {
            machines.all()
                    .forEach(managed -> managed.machine()
                            .termination()
                            .whenComplete((done, problem) -> firstEnded.complete(managed.id())));
            var unused = firstEnded.thenAccept(id -> {
                LOG.error("the application closes, since the machine {} has ended", id);
                // The close waits for the machine's own threads.
                new Thread(context::close, "bowline-close").start();
            });
        }
    }

    @Override
    public void stop() {
        ended.cancel(false);
    }
}
