package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that put a machine into PostgreSQL. */
final class TargetOptions {
    @Option(
            names = "--to",
            paramLabel = "URL",
            description = "A jdbc:postgresql: URL (default: bowline.journal.url of --config).")
    private @Nullable String url;

    @Option(names = "--allow-bad-blobs", description = "Go on without blobs that are missing or damaged.")
    private boolean allowsBadBlobs;

    /** {@code otherwise} is for someone who wants no database. */
    Journals database(JournalOptions journal, String otherwise) {
        if (url != null && !url.startsWith("jdbc:")) {
            throw new BadInput("--to must be a jdbc:postgresql: URL. " + otherwise);
        }
        Journals database = journal.told(journal.database(url, "--to URL"));
        return allowsBadBlobs ? database.allowingBadBlobs() : database;
    }
}
