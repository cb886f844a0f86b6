package dev.bowline.persistence.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import javax.sql.DataSource;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/** Serves one kind of {@code bowline.journal.url}. A module that has one lists it for {@link ServiceLoader}. */
public interface StorageProvider {
    boolean accepts(String url);

    /**
     * Opens a machine's storage for writing.
     *
     * @param journal the {@code bowline.journal} section
     * @param data the data directory, where the machine would be kept if it had no URL
     * @param standsBy whether to wait for a lock that another has, and not be refused
     */
    Storage open(ClassicActorSystemProvider system, String machineId, Config journal, Path data, boolean standsBy);

    /** The logs at this URL, at rest. */
    default Archive archive(Config journal) {
        throw new IllegalArgumentException(
                "only a running machine can read the journals at " + journal.getString("url"));
    }

    /** The same, on the application's connections. One that needs none, as the test kit's does, is unchanged. */
    default StorageProvider through(DataSource dataSource) {
        return this;
    }

    /** The provider for the URL in this {@code bowline.journal} section, or if it has none, for the data source. */
    static StorageProvider of(Config journal, Optional<DataSource> dataSource) {
        String url = journal.getString("url");
        boolean isLent = url.isEmpty() && dataSource.isPresent();
        return ServiceLoader.load(StorageProvider.class, StorageProvider.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.accepts(isLent ? "jdbc:postgresql:" : url))
                .findFirst()
                .map(provider -> dataSource.map(provider::through).orElse(provider))
                .orElseThrow(
                        () -> isLent
                                ? new IllegalArgumentException(
                                        "a journal on a DataSource needs bowline-postgres on the class path")
                                : new ConfigException.BadValue(
                                        journal.getValue("url").origin(),
                                        "bowline.journal.url",
                                        "it must be empty, or start with jdbc:postgresql: and have bowline-postgres on the class path"));
    }
}
