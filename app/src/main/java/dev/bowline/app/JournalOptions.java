package dev.bowline.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.core.Strategies;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a machine whose journal exists, in a data folder or in PostgreSQL. */
final class JournalOptions {
    private static final String URL = "bowline.journal.url";

    @Option(names = "--data", paramLabel = "DIR", description = "The data folder, or a jdbc:postgresql: URL.")
    private @Nullable String data;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "HOCON settings with a bowline.journal.url, in place of --data.")
    private @Nullable Path config;

    @Option(names = "--machine", paramLabel = "ID", description = "The machine or partition, if there are several.")
    private @Nullable String machineId;

    boolean namesAJournal() {
        return data != null || config != null;
    }

    Journals journals() {
        return namesAFolder() ? Journals.in(folder()) : database(data, "--data DIR");
    }

    /** The chosen machine's only log, or the one that holds the key. */
    Journal open(Strategies strategies, @Nullable String key) {
        Journals journals = journals().with(strategies);
        String id = machineIn(journals);
        List<String> logs = journals.logsOf(id);
        if (key == null && logs.size() > 1) {
            throw BadInput.at(
                    journals,
                    0,
                    "each partition of " + id
                            + " has a log and offsets of its own; give --key, or choose one with --machine: " + logs);
        }
        return journals.open(id, key);
    }

    /** The same journals, told the number of partitions if the settings give several. */
    Journals told(Journals journals) {
        int partitions = SettingsFile.load(config, false).getInt("bowline.cluster.partitions");
        return partitions == 1 ? journals : BadInput.ifRefused(() -> journals.withPartitions(partitions));
    }

    /** The database at this URL, or else the one in the settings; {@code option} is what to ask for if there is neither. */
    Journals database(@Nullable String url, String option) {
        Config settings = SettingsFile.load(config, false);
        if (url != null) {
            settings = settings.withValue(URL, ConfigValueFactory.fromAnyRef(url, "the command line"));
        } else if (settings.getString(URL).isEmpty()) {
            throw new BadInput("give " + option + ", or a --config that sets " + URL);
        }
        return database(settings);
    }

    static Journals database(Config settings) {
        if (!settings.getString(URL).startsWith("jdbc:postgresql:")) {
            throw new ConfigException.BadValue(
                    settings.getValue(URL).origin(), URL, "write it as jdbc:postgresql://HOST:PORT/DATABASE?user=USER");
        }
        return Journals.at(settings);
    }

    private boolean namesAFolder() {
        return data != null && !data.startsWith("jdbc:");
    }

    Path folder() {
        if (!namesAFolder()) {
            throw new BadInput("--data must name a data folder");
        }
        return Path.of(requireNonNull(data));
    }

    /** A machine, or one partition of one. */
    String machineIn(Journals journals) {
        List<String> ids = BadInput.ifRefused(journals::machines);
        if (ids.isEmpty()) {
            throw BadInput.at(journals, 0, "there is no journal here");
        } else if (machineId == null && ids.size() > 1) {
            throw BadInput.at(journals, 0, "choose one of its machines with --machine: " + ids);
        } else if (machineId != null && journals.logsOf(machineId).isEmpty()) {
            throw MachineChoice.noMachine(journals, machineId, ids);
        }
        return requireNonNullElse(machineId, ids.get(0));
    }

    /** The same, but a partition that is alone in a folder stands for its machine, which is then found to lack the others. */
    String wholeMachineIn(Journals journals) {
        String id = machineIn(journals);
        return machineId == null ? id.replaceFirst("^([^~]+)~(0|[1-9][0-9]{0,3})$", "$1") : id;
    }
}
