package dev.bowline.server;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.FactCheck;
import dev.bowline.core.HeapShare;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The settings, with the {@code bowline.serve} section checked; {@code reference.conf} explains it. */
record ServeSettings(Config root, Map<String, Integer> limits, Duration runTimeout, FactCheck facts) {
    /** The heap for each connection, which has buffers of its own and the parts of its claims that are not counted. */
    private static final int HEAP_PER_CONNECTION = 1 << 20;

    /** What a stream of small tuples holds while its reader stalls. */
    private static final int STREAM_BYTES = 64 << 10;

    /** A quarter of the share is for streams and a quarter for answers. The journal's readers have the rest. */
    private static final long READING_PART = HeapShare.READING.bytes() / 4;

    static ServeSettings of(Config root) {
        // The first release had index-tuples. It has no effect now, and must not stop a start.
        Config serve = root.getConfig("bowline.serve").withoutPath("index-tuples");
        Set<String> known =
                ConfigFactory.defaultReference().getObject("bowline.serve").keySet();
        Map<String, Integer> limits = new HashMap<>();
        serve.root().forEach((name, value) -> {
            String path = "bowline.serve." + name;
            if (!known.contains(name)) {
                throw new ConfigException.BadValue(
                        value.origin(), path, "no such setting; there are " + new TreeSet<>(known));
            } else if (!name.equals("http") && !name.equals("run-timeout")) {
                long limit = name.endsWith("bytes") ? serve.getBytes(name) : serve.getLong(name);
                if (limit < 1 || limit > Integer.MAX_VALUE) {
                    throw new ConfigException.BadValue(
                            value.origin(), path, "it must be from 1 to " + Integer.MAX_VALUE);
                }
                limits.put(name, (int) limit);
            }
        });
        return new ServeSettings(root, limits, serve.getDuration("run-timeout"), new FactCheck(root));
    }

    /** The settings of the server's own actor system. It stays local whatever the machines' settings make of theirs. */
    Config pekko() {
        Map<String, Integer> sizes = Map.of(
                "pekko.http.server.parsing.max-chunk-size", Math.max(limit("body-bytes"), limit("upload-bytes")),
                "pekko.io.tcp.direct-buffer-size", Room.FREE_BYTES,
                "pekko.io.tcp.max-received-message-size", Room.FREE_BYTES);
        return root.getConfig("bowline.serve.http")
                .atPath("pekko.http.server")
                .withFallback(ConfigFactory.parseMap(sizes))
                .withFallback(root.withOnlyPath("pekko.coordinated-shutdown.run-by-jvm-shutdown-hook"))
                .withFallback(root.withOnlyPath("pekko.jvm-exit-on-fatal-error"))
                .withFallback(ConfigFactory.defaultReference());
    }

    int connections() {
        long heapAllows = Runtime.getRuntime().maxMemory() / HEAP_PER_CONNECTION;
        return (int) Math.min(root.getInt("bowline.serve.http.max-connections"), heapAllows);
    }

    int streams() {
        return (int) Math.min(limit("streams"), READING_PART / STREAM_BYTES);
    }

    /** A new room for the bodies of requests. */
    Room bodies() {
        long bytes = HeapShare.BODIES.atMost(limit("bodies-bytes"));
        String remedy = bytes < limit("bodies-bytes") ? "raise -Xmx" : "raise bowline.serve.bodies-bytes";
        return new Room("body", remedy, bytes, bytes, System::nanoTime);
    }

    /** A new room for answers. One that is alone may be as large as a body, so that what was taken can be read back. */
    Room answers() {
        return new Room("answer", "raise -Xmx", READING_PART, HeapShare.BODIES.bytes(), System::nanoTime);
    }

    /** The size or count with this name under {@code bowline.serve}. */
    int limit(String name) {
        return requireNonNull(limits.get(name), name);
    }
}
