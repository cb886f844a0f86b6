package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Trim;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "trim",
        description =
                "Remove the commits that are older than a span, and the blobs that only they name. Open work stays. It is safe while the machine runs.")
final class TrimCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Option(
            names = "--keep",
            paramLabel = "SPAN",
            required = true,
            description = "How much of the log stays, such as 30d, 12h or 0s.")
    private String keep;

    @Mixin
    private Plugins plugins;

    @Override
    public Integer call() {
        Duration span = span();
        Journals journals = data.journals().with(plugins.strategies());
        String id = data.machineIn(journals);
        String reach =
                span.isZero() ? "" : " up to " + Instant.now().minus(span).truncatedTo(ChronoUnit.SECONDS);
        Trim done = BadInput.ifRefused(() -> journals.trim(id, span));
        spec.commandLine()
                .getOut()
                .println("Trimmed " + id + reach + ": " + removed(done)
                        + (journals.logsOf(id).size() > 1 ? "" : start(done.firstOffset())));
        return Main.OK;
    }

    static String removed(Trim done) {
        return "removed " + Summary.count(done.tuples(), "tuple") + " in " + Summary.count(done.commits(), "commit")
                + ", " + Summary.count(done.blobs(), "blob")
                + (done.heldBy().isEmpty()
                        ? ""
                        : "; held back by the reader " + String.join(" and the reader ", done.heldBy()));
    }

    static String start(long firstOffset) {
        return "; the log starts at offset " + firstOffset;
    }

    private Duration span() {
        try {
            return Trim.span(keep);
        } catch (IllegalArgumentException e) {
            throw new BadInput("--keep: " + e.getMessage());
        }
    }
}
