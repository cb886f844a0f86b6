package dev.bowline.actors.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.HeapShare;
import dev.bowline.core.internal.Limits;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;

/** The {@code bowline} section of the settings, checked once; {@code reference.conf} explains each. */
public record Settings(
        Config config,
        Limits limits,
        OptionalLong stateBytes,
        int groupTuples,
        long groupBytes,
        long snapshotEvery,
        Optional<Duration> keep,
        Duration restartBackoff,
        int restartsMax,
        boolean standsBy,
        int chainDepth,
        int inboxSubmissions,
        long inboxBytes,
        int idWindow,
        Duration stopGrace,
        Duration deadlineHold,
        Set<String> overruledPositions,
        boolean lockstep) {

    public static Settings of(Config root) {
        Config config = root.getConfig("bowline");
        refuseUnknown(config, "journal");
        refuseUnknown(config, "limits");
        return new Settings(
                config,
                new Limits(
                        bytes(config, "limits.payload-bytes"),
                        count(config, "limits.payload-depth"),
                        count(config, "limits.submission-tuples"),
                        count(config, "limits.wave-tuples"),
                        bytes(config, "limits.wave-bytes"),
                        HeapShare.WAVE.bytes(),
                        count(config, "limits.chain-size")),
                config.getString("limits.state-bytes").equals("auto")
                        ? OptionalLong.empty()
                        : OptionalLong.of(config.getBytes("limits.state-bytes")),
                count(config, "journal.group-tuples"),
                bytes(config, "journal.group-bytes"),
                bytes(config, "journal.snapshot-every"),
                keep(config),
                config.getDuration("journal.restart-backoff"),
                config.getInt("journal.restarts-max"),
                standsBy(config),
                count(config, "limits.chain-depth"),
                count(config, "limits.inbox-submissions"),
                bytes(config, "limits.inbox-bytes"),
                count(config, "limits.submission-ids"),
                config.getDuration("stop-grace"),
                config.getDuration("deadline-hold"),
                Set.copyOf(config.getStringList("overruled-positions")),
                config.getBoolean("lockstep"));
    }

    /** How long to wait after this many failures in a row. */
    public Duration backoffAfter(int failures) {
        return restartBackoff.multipliedBy(1L << Math.min(failures - 1, 8));
    }

    /** Throws for a key in this section of {@code bowline} that no {@code reference.conf} has. */
    public static void refuseUnknown(Config config, String section) {
        Set<String> known = ConfigFactory.defaultReference(Settings.class.getClassLoader())
                .getObject("bowline." + section)
                .keySet();
        config.getObject(section).forEach((key, value) -> {
            if (!known.contains(key)) {
                throw new ConfigException.BadValue(
                        value.origin(),
                        "bowline." + section + "." + key,
                        "no such setting; there are " + new TreeSet<>(known));
            }
        });
    }

    private static Optional<Duration> keep(Config config) {
        String path = "journal.keep";
        String text = config.getString(path).strip();
        if (text.equals("off")) {
            return Optional.empty();
        }
        // HOCON would take a bare number for milliseconds, and so remove all that someone meant to keep for 30 days.
        if (text.matches("[-+.\\d]+") || config.getDuration(path).isNegative()) {
            throw new ConfigException.BadValue(
                    config.getValue(path).origin(),
                    "bowline." + path,
                    "it must be off, or a span with its unit such as 30d");
        }
        return Optional.of(config.getDuration(path));
    }

    private static boolean standsBy(Config config) {
        String path = "journal.when-locked";
        return switch (config.getString(path)) {
            case "refuse" -> false;
            case "standby" -> true;
            default ->
                throw new ConfigException.BadValue(
                        config.getValue(path).origin(), "bowline." + path, "it must be refuse or standby");
        };
    }

    private static int count(Config config, String path) {
        return (int) positive(config, path, config.getInt(path));
    }

    private static long bytes(Config config, String path) {
        return positive(config, path, config.getBytes(path));
    }

    private static long positive(Config config, String path, long value) {
        if (value <= 0 || value > Integer.MAX_VALUE / 2) {
            throw new ConfigException.BadValue(
                    config.getValue(path).origin(), "bowline." + path, "it must be from 1 to " + Integer.MAX_VALUE / 2);
        }
        return value;
    }
}
