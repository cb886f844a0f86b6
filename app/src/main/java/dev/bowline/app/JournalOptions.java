package dev.bowline.app;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.postgres.internal.Catalogue;
import dev.bowline.postgres.internal.Postgres;
import dev.bowline.postgres.internal.PostgresLogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a machine whose journal exists, in a data folder or in PostgreSQL. */
final class JournalOptions {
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

    JournalReader open() {
        Optional<Postgres> database = database();
        if (database.isEmpty()) {
            return new JournalReader(folder());
        }
        List<String> ids = Catalogue.logIds(database.get());
        return PostgresLogs.read(database.get(), ids.get(choose(database.get(), ids)));
    }

    /** The database that a URL names, with the password that the settings lead to. */
    Postgres databaseAt(String url) {
        return Postgres.of(settings().withValue("url", ConfigValueFactory.fromAnyRef(url, "the command line")));
    }

    private Optional<Postgres> database() {
        if (data != null) {
            return data.startsWith("jdbc:") ? Optional.of(databaseAt(data)) : Optional.empty();
        }
        return Optional.of(configuredDatabase("--data DIR"));
    }

    /** The database that the settings name; {@code otherwise} is the option to ask for if they name none. */
    Postgres configuredDatabase(String otherwise) {
        Config journal = settings();
        if (journal.getString("url").isEmpty()) {
            throw new BadInput("give " + otherwise + ", or a --config that sets bowline.journal.url");
        }
        return Postgres.of(journal);
    }

    private Config settings() {
        return SettingsFile.load(config, false).getConfig("bowline.journal");
    }

    MachineFolder folder() {
        if (data == null || data.startsWith("jdbc:")) {
            throw new BadInput("--data must name a data folder");
        }
        Path folder = Path.of(data);
        if (Files.exists(new MachineFolder(folder).journal())) {
            throw BadInput.at(folder, 0, "this is one machine's folder; give the data folder above it");
        }
        try {
            List<MachineFolder> all = Files.isDirectory(folder) ? MachineFolder.allIn(folder) : List.of();
            return all.get(
                    choose(folder, all.stream().map(MachineFolder::machineId).toList()));
        } catch (IOException e) {
            throw BadInput.unreadable(folder, e);
        }
    }

    private int choose(Object place, List<String> ids) {
        if (ids.isEmpty()) {
            throw BadInput.at(place, 0, "there is no journal here");
        } else if (machineId == null ? ids.size() > 1 : !ids.contains(machineId)) {
            throw BadInput.at(place, 0, "choose one of its machines with --machine: " + ids);
        }
        return machineId == null ? 0 : ids.indexOf(machineId);
    }
}
