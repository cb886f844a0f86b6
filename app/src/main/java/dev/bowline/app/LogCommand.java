package dev.bowline.app;

import dev.bowline.core.Strategies;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journal;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "log", description = "Print the log as JSONL. It works while another process writes.")
final class LogCommand implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(100);

    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Option(
            names = "--from",
            paramLabel = "N",
            description = "The first offset to print (default: the first that is kept).")
    private @Nullable Long from;

    @Option(names = "--key", paramLabel = "KEY", description = "Print only this key, from the partition that holds it.")
    private @Nullable String key;

    @Option(names = "--follow", description = "Go on printing tuples as they are committed.")
    private boolean follow;

    @Option(
            names = "--checkpoint",
            description = "Of a trimmed log, also print the state that import and explain need.")
    private boolean checkpoint;

    @Override
    public Integer call() throws InterruptedException {
        if (from != null && from < 0) {
            throw new BadInput("--from must not be negative");
        } else if (checkpoint && (from != null || key != null)) {
            throw new BadInput("--checkpoint prints a whole log, so it cannot go with --from or --key");
        }
        PrintWriter out = spec.commandLine().getOut();
        try (Journal journal = data.open(Strategies.standard(), key)) {
            long next = checkpoint
                    ? journal.readWithCheckpoint(out::println)
                    : journal.read(from == null ? start(journal) : from, key, out::println);
            // This also flushes. An error means that the reader has gone.
            while (!out.checkError() && follow) {
                Thread.sleep(POLL.toMillis());
                next = journal.read(next, key, out::println);
            }
            return Main.OK;
        }
    }

    private long start(Journal journal) {
        long first = journal.firstOffset();
        if (first > 0) {
            PrintWriter err = spec.commandLine().getErr();
            err.println(trimmed(first) + (key == null ? "; to import or explain it, add --checkpoint" : ""));
            err.flush();
        }
        return first;
    }

    static String trimmed(long firstOffset) {
        return "note: the log has been trimmed, and starts at offset " + firstOffset;
    }
}
