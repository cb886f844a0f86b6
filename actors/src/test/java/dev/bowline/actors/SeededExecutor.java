package dev.bowline.actors;

import com.typesafe.config.Config;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;

/** A dispatcher's executor that has no threads. It leaves its tasks with the system's {@link SeededScheduler}. */
public final class SeededExecutor extends ExecutorServiceConfigurator {
    private final SeededScheduler scheduler;

    public SeededExecutor(Config config, DispatcherPrerequisites prerequisites) {
        super(config, prerequisites);
        this.scheduler = (SeededScheduler) prerequisites.scheduler();
    }

    @Override
    public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
        return () -> new AbstractExecutorService() {
            @Override
            public void execute(Runnable task) {
                scheduler.add(id, task);
            }

            @Override
            public void shutdown() {}

            @Override
            public List<Runnable> shutdownNow() {
                return List.of();
            }

            @Override
            public boolean isShutdown() {
                return false;
            }

            @Override
            public boolean isTerminated() {
                return false;
            }

            @Override
            public boolean awaitTermination(long timeout, TimeUnit unit) {
                return false;
            }
        };
    }
}
