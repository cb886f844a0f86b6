package dev.bowline.app;

import dev.bowline.core.Bookmark;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "bookmarks",
        description =
                "List how far each named reader, feed and other source has come. It is safe while the machine runs.")
final class BookmarksCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Option(names = "--drop", paramLabel = "SOURCE", description = "Remove this bookmark. The machine must be stopped.")
    private @Nullable String drop;

    @Override
    public Integer call() {
        PrintWriter out = spec.commandLine().getOut();
        Journals journals = data.journals();
        String id = data.machineIn(journals);
        String source = drop;
        if (source == null) {
            journals.logsOf(id).forEach(log -> list(journals, log, out));
        } else if (BadInput.ifRefused(() -> journals.dropBookmark(id, source))) {
            out.println("Dropped the bookmark " + source + " of " + id);
        } else {
            throw BadInput.at(journals, 0, id + " has no bookmark " + source + "; leave out --drop to list them");
        }
        return Main.OK;
    }

    private static void list(Journals journals, String log, PrintWriter out) {
        try (Journal journal = journals.open(log)) {
            List<Bookmark> bookmarks = journal.bookmarks();
            long end = journal.nextOffset();
            out.println(log + " has " + Summary.count(bookmarks.size(), "bookmark"));
            bookmarks.forEach(bookmark ->
                    out.println("  " + bookmark.source().replaceAll("\\p{Cc}", " ") + "  " + describe(bookmark, end)));
        }
    }

    private static String describe(Bookmark bookmark, long end) {
        long sequence = bookmark.sequence();
        if (bookmark.source().startsWith("bowline:reader/")) {
            return "at offset " + sequence + ", " + Summary.count(end - sequence, "tuple") + " behind";
        }
        return (bookmark.source().startsWith("bowline:feed/") ? "at position " : "number ") + sequence + ", "
                + bookmark.place();
    }
}
