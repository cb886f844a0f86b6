package dev.bowline.server;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.FactCheck;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The settings, with the {@code bowline.serve} section checked; {@code reference.conf} explains it. */
record ServeSettings(Config root, Map<String, Integer> limits, Duration runTimeout, FactCheck facts) {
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

    /** The size or count with this name under {@code bowline.serve}. */
    int limit(String name) {
        return requireNonNull(limits.get(name), name);
    }
}
