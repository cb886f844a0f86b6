package dev.bowline.files;

import java.util.Optional;

/** Table settings for tests. */
final class Settings {
    private Settings() {}

    /** From one {@code name=value}, or null. */
    static TableSettings of(String setting) {
        return TableSettings.from(name -> Optional.ofNullable(setting)
                .filter(given -> given.startsWith(name + "="))
                .map(given -> given.substring(name.length() + 1)));
    }
}
