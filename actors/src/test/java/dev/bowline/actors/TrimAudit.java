package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogStart;
import dev.bowline.persistence.internal.Rebuild;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Holds what trims have left of a log to all the commits that were ever written. Call it while no fault is armed. */
public record TrimAudit(TrimmableDisk trimmed, Consumer<String> seen) {
    public void whatIsKeptGivesTheStateOfTheWholeLog() {
        List<Commit> commits = trimmed.disk.commits();
        new Audit(commits, trimmed.checkpoints).snapshotsEqualReplay();
        try (JournalReader journal = new JournalReader("audit", trimmed.open(), null)) {
            MachineState rebuilt = new Rebuild(
                            journal,
                            Strategies.standard(),
                            PureCore.DEFAULTS.idWindow(),
                            Optional.empty(),
                            commits.size())
                    .replayTo(commits.size(), change -> {});
            new Audit(commits).replayGives(rebuilt);

            WrittenLog log = new WrittenLog(commits);
            neededBy(rebuilt, log).forEach(entry -> {
                Entry read = journal.request(log.commitOf(entry.offset()), entry.offset());
                assertThat(read.tuple()).isEqualTo(entry.tuple());
                seen.accept(entry.offset() < journal.start().offset() ? "kept request" : "logged request");
            });
        }
    }

    /** The requests that are open or can be retried. An item comes with its list, which has its scope. */
    private static Stream<Entry> neededBy(MachineState state, WrittenLog log) {
        return log.entries.stream()
                .filter(entry -> isNeeded(entry, state))
                .flatMap(request -> Stream.of(
                        request,
                        WrittenLog.type(request).startsWith("service") ? ListAudit.headerOf(request, log) : null))
                .filter(Objects::nonNull);
    }

    private static boolean isNeeded(Entry entry, MachineState state) {
        return WrittenLog.type(entry).endsWith(".request")
                && state.log()
                        .ledger()
                        .openOrFailed(CorrelationId.in(
                                entry.tuple().key(), entry.tuple().fact()))
                        .anyMatch(request -> request.offset() == entry.offset());
    }

    /** {@code latest} is the latest time up to which any trim was to remove waves. */
    void nothingYoungerIsGone(Instant latest) {
        assertThat(trimmed.disk.commits().stream()
                        .limit(trimmed.tables.start().removed().sequence())
                        .flatMap(commit -> commit.waves().stream()))
                .map(Wave::time)
                .allMatch(time -> !time.isAfter(latest));
    }

    /** After a trim that kept nothing, only the last state and the requests in it are left. */
    public void nothingElseIsLeft() {
        LogStart start = trimmed.tables.start();
        MachineState state = new Audit(trimmed.disk).replaysExactly();
        assertThat(start.offset()).isEqualTo(trimmed.disk.size());
        assertThat(trimmed.firstKept()).isEqualTo(start.commit());
        assertThat(trimmed.tables.checkpoints().all())
                .singleElement()
                .matches(label -> label.nextOffset() == start.offset());
        WrittenLog log = new WrittenLog(trimmed.disk.commits());
        assertThat(trimmed.tables.requests().all())
                .map(Entry::offset)
                .isSubsetOf(neededBy(state, log).map(Entry::offset).toList());
    }
}
