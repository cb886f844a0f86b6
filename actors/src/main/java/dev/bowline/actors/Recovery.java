package dev.bowline.actors;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.OpenWork;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogStart;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.SnapshotKeeper;
import dev.bowline.persistence.internal.migration.CommitMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A machine's state, rebuilt from its journal and checked, and what the machine actor must know of it. */
record Recovery(MachineState state, Position position) {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /**
     * Where the log stands.
     *
     * @param changes what the membrane has not heard
     * @param diverged what must be defined afresh
     * @param replayedBytes how far the log has grown since its snapshot
     * @param snapshotBytes the size of that; 0 if there is none
     */
    record Position(
            Head head,
            long firstOffset,
            Map<String, Bookmark> bookmarks,
            List<Change> changes,
            Set<DefinitionId> diverged,
            OpenWork openWork,
            long replayedBytes,
            int snapshotBytes) {}

    /**
     * It blocks.
     *
     * @param announced the last commit that the membrane has heard of; empty when the machine is starting
     * @param unconfirmed the step whose commit the last engine was writing when it stopped
     */
    static Recovery run(
            Setup setup,
            OptionalLong announced,
            Optional<MachineState.Stepped> unconfirmed,
            SnapshotKeeper.Found stored) {
        while (true) {
            LogStart start = setup.journal().start();
            try {
                return from(start, setup, announced, unconfirmed, stored);
            } catch (TrimmedException e) {
                // Another process has trimmed the log meanwhile, or else nothing would change.
                if (setup.journal().start().equals(start)) {
                    throw e;
                }
            }
        }
    }

    private static Recovery from(
            LogStart start,
            Setup setup,
            OptionalLong announced,
            Optional<MachineState.Stepped> unconfirmed,
            SnapshotKeeper.Found stored) {
        JournalReader journal = setup.journal();
        long last = stored.lastSequence();
        long heard = announced.orElse(last);
        if (last < heard) {
            throw new DamagedJournalException(
                    "the journal ends at commit " + last + ", but commit " + heard + " was acknowledged");
        }
        if (announced.isEmpty()) {
            journal.source().requireNoLoss();
        }
        if (start.removed().sequence() > heard && announced.isPresent()) {
            setup.epoch().requireOwn(start.removed());
        }
        journal.commits(Math.max(heard + 1, start.commit()), last)
                .forEach(commit -> setup.epoch().requireOwn(commit.header().stamp()));
        // A trim may have taken away the state before a commit that was written though its write failed.
        Optional<MachineState.Stepped> landed = unconfirmed.filter(step -> start.isTrimmed()
                && last == heard + 1
                && step.commit().orElseThrow().stamp().equals(journal.stampAt(last))
                && step.commit().orElseThrow().nextOffset() == journal.offsetAfter(last));
        long known = landed.isPresent() ? last : heard;
        Rebuild rebuild = new Rebuild(journal, setup.recipe().strategies(), setup.idWindow(), stored.snapshot(), known);
        rebuild.snapshotProblem().ifPresent(problem -> warnOfSnapshot(setup, problem));
        List<Change> unheard =
                new ArrayList<>(landed.map(MachineState.Stepped::changes).orElse(List.of()));
        rebuild.replayTo(known, change -> {});
        MachineState state = rebuild.replayTo(last, unheard::add);

        requireNoDivergence(rebuild, announced.isEmpty() ? setup.recipe().redefinable() : Set.of());
        requireState(state, setup.recipe());
        if (state.partition().count() > 1 && !state.partition().equals(setup.partition())) {
            throw new MachineException(
                    MachineException.Problem.FAILED,
                    "its log is " + state.partition() + ", and cannot run as " + setup.partition()
                            + ". Put all the partitions into a database with bowline restore, and start them as a cluster",
                    null);
        } else if (announced.isEmpty()) {
            if (!rebuild.overruled().isEmpty()) {
                LOG.warn(
                        "machine {}: an earlier release or an import wrote what this release would derive otherwise. The log stands: {}",
                        setup.id(),
                        String.join("; ", rebuild.overruled()));
            }
            CommitMigration.run(journal, setup.recipe().strategies(), last);
            journal.trimTables().ifPresent(tables -> tables.noteIdWindow(setup.idWindow()));
        }
        LogState log = state.log();
        return new Recovery(
                state,
                new Position(
                        new Head(last, log.nextOffset()),
                        start.offset(),
                        log.bookmarks().all(),
                        announced.isPresent() ? unheard : log.ledger().afterRestart(),
                        Set.copyOf(state.diverged().keySet()),
                        state.openWork(),
                        rebuild.replayedBytes(),
                        rebuild.snapshotBytes()));
    }

    /** As {@link dev.bowline.actors.internal.Blueprint#rehearse}. */
    static void rehearse(Launcher.Recipe recipe, JournalReader journal) {
        long last = journal.source().highest();
        Rebuild rebuild = Rebuild.atRest(journal, recipe.strategies(), last);
        MachineState state = rebuild.replayTo(last, change -> {});
        requireNoDivergence(rebuild, recipe.redefinable());
        requireState(state, recipe);
        recipe.definitions()
                .map(definitions -> new Submission.Programme(
                        definitions, recipe.loadOptions(), state.diverged().keySet(), null))
                .flatMap(state::refusalOf)
                .ifPresent(reason -> {
                    throw new MachineException(MachineException.Problem.WOULD_DROP_STATE, reason, null);
                });
    }

    private static void requireState(MachineState state, Launcher.Recipe recipe) {
        if (state.log().lacksState() && !recipe.loadOptions().dropsAny()) {
            throw new MachineException(
                    MachineException.Problem.WOULD_DROP_STATE,
                    "its log was imported with no checkpoint, so it would run without the state from before offset "
                            + state.log().tallies().countedFrom(),
                    null);
        }
    }

    private static void requireNoDivergence(Rebuild rebuild, Set<String> redefinable) {
        List<String> diverged = rebuild.diverged(id -> !redefinable.contains(id.id()));
        if (!diverged.isEmpty()) {
            throw new MachineException(
                    MachineException.Problem.DIVERGED,
                    String.join("; ", diverged)
                            + ". Its strategy is missing, or its code has changed: restore that, or redefine it, which drops a knot's clews",
                    null);
        }
    }

    static void warnOfSnapshot(Setup setup, String problem) {
        LOG.warn("machine {}: its snapshot is unusable, so the log is replayed without it: {}", setup.id(), problem);
    }
}
