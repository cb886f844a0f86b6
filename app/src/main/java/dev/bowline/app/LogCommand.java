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

    @Option(names = "--from", paramLabel = "N", description = "The first offset to print.")
    private long from;

    @Option(names = "--key", paramLabel = "KEY", description = "Print only this key, from the partition that holds it.")
    private @Nullable String key;

    @Option(names = "--follow", description = "Go on printing tuples as they are committed.")
    private boolean follow;

    @Override
    public Integer call() throws InterruptedException {
        if (from < 0) {
            throw new BadInput("--from must not be negative");
        }
        PrintWriter out = spec.commandLine().getOut();
        try (Journal journal = data.open(Strategies.standard(), key)) {
            long next = from;
            while (true) {
                next = journal.read(next, key, out::println);
                // This also flushes. An error means that the reader has gone.
                if (out.checkError() || !follow) {
                    return Main.OK;
                }
                Thread.sleep(POLL.toMillis());
            }
        }
    }
}
