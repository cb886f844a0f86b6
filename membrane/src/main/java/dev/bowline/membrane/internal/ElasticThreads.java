package dev.bowline.membrane.internal;

import com.typesafe.config.Config;
import java.util.concurrent.ThreadFactory;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.MonitorableThreadFactory;

/** A dispatcher's executor on which no work waits for other work: see {@link ElasticPool}. Pekko's own pools all queue. */
public final class ElasticThreads extends ExecutorServiceConfigurator {
    private final int threadsMax;

    public ElasticThreads(Config config, DispatcherPrerequisites prerequisites) {
        super(config, prerequisites);
        this.threadsMax = config.getInt("threads-max");
    }

    @Override
    public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
        return () -> new ElasticPool(threadsMax, named(threads, id));
    }

    /** Threads that carry their dispatcher's name, as those of Pekko's own executors do. */
    private static ThreadFactory named(ThreadFactory threads, String dispatcher) {
        return threads instanceof MonitorableThreadFactory pekko
                ? pekko.withName(pekko.name() + "-" + dispatcher)
                : threads;
    }
}
