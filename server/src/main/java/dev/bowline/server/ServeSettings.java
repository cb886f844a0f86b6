package dev.bowline.server;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.internal.Limits;
import dev.bowline.gpu.GraphSettings;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;

/** The {@code bowline.serve} section of the settings; {@code reference.conf} explains each. */
public record ServeSettings(
        int bodyBytes,
        int uploadBytes,
        int bodiesBytes,
        int streams,
        int indexTuples,
        int composerBytes,
        Duration runTimeout,
        Config http,
        Limits limits,
        GraphSettings graph) {

    public static ServeSettings of(Config root) {
        Config serve = root.getConfig("bowline.serve");
        Set<String> known =
                ConfigFactory.defaultReference().getObject("bowline.serve").keySet();
        serve.root().forEach((name, value) -> {
            if (!known.contains(name)) {
                throw new ConfigException.BadValue(
                        value.origin(), "bowline.serve." + name, "no such setting; there are " + new TreeSet<>(known));
            }
        });
        return new ServeSettings(
                positive(serve, "body-bytes"),
                positive(serve, "upload-bytes"),
                positive(serve, "bodies-bytes"),
                positive(serve, "streams"),
                positive(serve, "index-tuples"),
                positive(serve, "composer-bytes"),
                serve.getDuration("run-timeout"),
                serve.getConfig("http"),
                Settings.of(root).limits(),
                GraphSettings.from(root.getConfig("bowline.graph")));
    }

    private static int positive(Config serve, String name) {
        long value = name.endsWith("bytes") ? serve.getBytes(name) : serve.getLong(name);
        if (value < 1 || value > Integer.MAX_VALUE) {
            throw new ConfigException.BadValue(
                    serve.getValue(name).origin(),
                    "bowline.serve." + name,
                    "it must be from 1 to " + Integer.MAX_VALUE);
        }
        return (int) value;
    }
}
