package dev.bowline.app;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import dev.bowline.files.BadInput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** {@code --config}. */
final class SettingsFile {
    private SettingsFile() {}

    /** System properties, over the file, over the defaults. With {@code forPlugins}, it may hold only their sections. */
    static Config load(@Nullable Path path, boolean forPlugins) {
        if (path == null) {
            return ConfigFactory.load();
        } else if (!Files.isRegularFile(path)) {
            throw BadInput.at(path, 0, "no such file");
        }
        Config file = ConfigFactory.parseFile(
                path.toFile(),
                ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false));
        Config settings = ConfigFactory.load(file);
        Set<String> known =
                ConfigFactory.defaultReference().getObject("bowline").keySet();
        settings.getObject("bowline").forEach((name, value) -> {
            if (!known.contains(name)) {
                throw new ConfigException.BadValue(
                        value.origin(), "bowline." + name, "no such setting; there are " + new TreeSet<>(known));
            }
        });
        if (!file.isEmpty()
                && !file.root().containsKey("bowline")
                && !file.root().containsKey("pekko")
                && !forPlugins) {
            throw BadInput.at(path, 0, "it has no settings under bowline");
        }
        return settings;
    }
}
