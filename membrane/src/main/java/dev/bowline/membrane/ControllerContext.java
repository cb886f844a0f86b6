package dev.bowline.membrane;

import com.typesafe.config.Config;
import dev.bowline.core.BlobStore;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorSystem;

/** What a machine lends to its controllers. */
public interface ControllerContext {
    String machineId();

    ActorSystem<?> system();

    /** Where the machine's meters are. Tag your own with {@code machine}, and remove gauges when you stop. */
    MeterRegistry meters();

    /** {@link Controller#discharge} and the tasks that it gives to {@link #blocking} run under their request's observation. */
    default Tracing tracing() {
        return Tracing.OFF;
    }

    /** The machine's settings: the {@code bowline} section. */
    Config settings();

    BlobStore blobs();

    /** Passes the next piece of a model's text to those who follow the request's key. It never blocks, and logs nothing. */
    default void generated(Request request, String text) {}

    /** Threads that may block. */
    Executor blocking();

    /** What the machines of this JVM leave unused just now of the heap that their state may take. Short work may borrow some. */
    default long spareHeapBytes() {
        return 0;
    }
}
