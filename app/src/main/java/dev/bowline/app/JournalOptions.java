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

    Journal open(Strategies strategies) {
        Journals journals = namesAFolder() ? Journals.in(folder()) : database(data, "--data DIR");
        return journals.with(strategies).open(machineIn(journals));
    }

    /** The database at this URL, or else the one in the settings; {@code option} is what to ask for if there is neither. */
    Journals database(@Nullable String url, String option) {
        Config settings = SettingsFile.load(config, false);
        if (url != null) {
            settings = settings.withValue(URL, ConfigValueFactory.fromAnyRef(url, "the command line"));
        } else if (settings.getString(URL).isEmpty()) {
            throw new BadInput("give " + option + ", or a --config that sets " + URL);
        }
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

    String machineIn(Journals journals) {
        List<String> ids = BadInput.ifRefused(journals::machineIds);
        if (ids.isEmpty()) {
            throw BadInput.at(journals, 0, "there is no journal here");
        } else if (machineId == null ? ids.size() > 1 : !ids.contains(machineId)) {
            throw BadInput.at(journals, 0, "choose one of its machines with --machine: " + ids);
        }
        return requireNonNullElse(machineId, ids.get(0));
    }
}
