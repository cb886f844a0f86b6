package dev.bowline.cluster.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.internal.Partition;
import java.time.Duration;
import java.util.Optional;

/** The {@code bowline.cluster} section; {@code reference.conf} explains each. */
record ClusterSettings(
        int partitions, Optional<String> role, String release, Duration resendAfter, Duration giveUpAfter) {
    private static final int STATUSES_PER_RESEND = 5;

    static ClusterSettings of(Config bowline) {
        Settings.refuseUnknown(bowline, "cluster");
        Config config = bowline.getConfig("cluster");
        ClusterSettings settings = new ClusterSettings(
                config.getInt("partitions"),
                Optional.of(config.getString("role")).filter(role -> !role.isEmpty()),
                config.getString("release"),
                config.getDuration("resend-after"),
                config.getDuration("give-up-after"));
        if (settings.partitions() < 1 || settings.partitions() > Partition.COUNT_MAX) {
            throw bad(config, "partitions", "it must be from 1 to " + Partition.COUNT_MAX);
        } else if (settings.resendAfter().toMillis() < 1
                || settings.resendAfter().compareTo(settings.giveUpAfter()) >= 0) {
            throw bad(config, "resend-after", "it must be positive, and less than give-up-after");
        }
        return settings;
    }

    /** How often a node tells the others how far it has come, and so about how late a deadline fires. */
    Duration statusEvery() {
        return resendAfter.dividedBy(STATUSES_PER_RESEND);
    }

    int statusesUntilGivingUp() {
        return (int) Math.min(Integer.MAX_VALUE, giveUpAfter.dividedBy(statusEvery()));
    }

    private static ConfigException bad(Config config, String key, String problem) {
        return new ConfigException.BadValue(config.getValue(key).origin(), "bowline.cluster." + key, problem);
    }
}
