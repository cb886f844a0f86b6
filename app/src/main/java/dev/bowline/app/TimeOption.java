package dev.bowline.app;

import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.files.BadInput;
import dev.bowline.membrane.HeldClock;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The time that {@code run} goes by: the computer's, or the one that {@code --now} holds. */
final class TimeOption {
    /** Computers that share a journal differ a little. */
    private static final Duration SKEW = Duration.ofMinutes(1);

    @Option(
            names = "--now",
            paramLabel = "INSTANT",
            description = "Hold the clock at this time, such as 2030-01-31T09:00:00Z or 2030-01-31.")
    private @Nullable String now;

    /** Sets the builder's clock. If the log has a later time already, a held clock is refused, and the computer's is warned of. It gives the time that the log has reached. */
    Optional<Instant> apply(MachineBuilder builder, Journals journals, String machineId, PrintWriter err) {
        HeldClock held = now == null ? null : parse(now);
        Optional<Instant> reached = lastTime(journals, machineId);
        if (held == null) {
            Instant real = Instant.now().truncatedTo(ChronoUnit.SECONDS);
            reached.filter(real.plus(SKEW)::isBefore)
                    .ifPresent(last -> err.println("warning: the log has reached " + last + ", but this run goes by the"
                            + " computer's clock, at " + real + ". Deadlines keep their times; to go on from the log's,"
                            + " add --now " + last));
            return reached;
        }
        reached.filter(held.now()::isBefore).ifPresent(last -> {
            throw new BadInput("--now: " + held.now() + " is before " + last
                    + ", which the log has reached. Give that time or a later one, or a new --data folder");
        });
        builder.clock(held);
        return reached;
    }

    boolean isHeld() {
        return now != null;
    }

    /** Sets the clock of a builder that will write nothing. */
    void hold(MachineBuilder builder) {
        if (now != null) {
            builder.clock(parse(now));
        }
    }

    /** With a held clock, waits until all that is due has fired, and so has all that the answers made due in turn. */
    void catchUp(Machine machine) {
        if (now == null) {
            return;
        }
        long length = -1;
        for (long before = -2; before != length; ) {
            before = length;
            length = machine.quiescence()
                    .exceptionally(defect -> Done.done())
                    .thenCompose(quiet -> machine.explain(null, 1))
                    .toCompletableFuture()
                    .join()
                    .tuples();
        }
    }

    private static HeldClock parse(String text) {
        try {
            return HeldClock.at(text);
        } catch (IllegalArgumentException e) {
            throw new BadInput("--now: " + e.getMessage());
        }
    }

    private Optional<Instant> lastTime(Journals journals, String machineId) {
        try {
            if (!BadInput.ifRefused(() -> journals.logsOf(machineId)).contains(machineId)) {
                return Optional.empty();
            }
            try (Journal journal = journals.open(machineId)) {
                return journal.lastTime();
            }
        } catch (BadInput | DamagedJournalException | UncheckedIOException e) {
            if (now != null) {
                throw e;
            }
            // Only a warning is at stake. The start mends the journal, waits for it, or says what is wrong.
            return Optional.empty();
        }
    }
}
