package dev.bowline.actors;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.internal.Membership;
import dev.bowline.actors.internal.Release;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a log's first submission, which loads the programme and {@linkplain WriterEpoch claims} the journal. In a cluster the
 * claim records the rank of the programme in force, and a programme that cannot be loaded at the start may be later. Only the
 * machine actor's thread calls it.
 */
final class ProgrammeLoader {
    private static final Logger LOG = LoggerFactory.getLogger(ProgrammeLoader.class);

    private final Setup setup;
    private final Optional<Release> release;
    private Bookmark claim = new Bookmark(Admission.CLAIMS, 0, JsonObject.of("release", 0));
    private Set<DefinitionId> diverged = Set.of();
    private @Nullable Submission underWay;
    private @Nullable String refusal;

    ProgrammeLoader(Setup setup) {
        this.setup = setup;
        this.release = setup.membership().map(Membership::release);
    }

    /** What to write before anything else. */
    Submission opening(Recovery.Position found) {
        claim = found.bookmarks().getOrDefault(Admission.CLAIMS, claim);
        diverged = found.diverged();
        return begin(load().orElseGet(this::claimAlone));
    }

    /** What to write in place of an opening that was rejected; nothing if the log must fail. */
    Optional<Submission> inPlaceOf(Outcome.Rejected rejected) {
        if (release.map(Release::mustLoad).orElse(true) || !diverged.isEmpty()) {
            return Optional.empty();
        }
        refused(rejected);
        return Optional.of(begin(claimAlone()));
    }

    /** What loads the programme now, if that is not in force and should be. */
    Optional<Submission> reconsider() {
        return underWay == null && release.isPresent() && release.get().rank() != inForce()
                ? load().map(this::begin)
                : Optional.empty();
    }

    /** Takes the outcome of the last submission that it gave. */
    void settled(Outcome outcome) {
        if (outcome instanceof Outcome.Rejected rejected) {
            refused(rejected);
        } else {
            claim = requireNonNullElse(requireNonNull(underWay).bookmark(), claim);
            refusal = underWay instanceof Submission.Programme ? null : refusal;
            diverged = Set.of();
        }
        underWay = null;
    }

    /** Why the log runs another programme than it should, if it does. */
    Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    private void refused(Outcome.Rejected rejected) {
        boolean isNews = refusal == null;
        refusal = "it keeps the programme that it had, until it can load this node's: " + rejected.reason();
        if (isNews) {
            LOG.error("machine {}: {}", setup.id(), refusal);
        }
    }

    private Submission begin(Submission submission) {
        underWay = submission;
        return submission;
    }

    private Optional<Submission> load() {
        Release.Choice choice = release.map(own -> own.over(inForce())).orElse(Release.Choice.LOAD);
        return setup.recipe()
                .definitions()
                .filter(definitions -> choice != Release.Choice.KEEP)
                .map(definitions -> new Submission.Programme(
                        definitions,
                        optionsFor(choice),
                        diverged,
                        nextClaim(release.map(Release::rank).orElse(inForce()))));
    }

    /** A partition that only moves to another node is not retested again. */
    private LoadOptions optionsFor(Release.Choice choice) {
        LoadOptions options = choice == Release.Choice.LOAD ? setup.recipe().loadOptions() : LoadOptions.NONE;
        return release.filter(own -> own.rank() == inForce()).isPresent() ? options.withoutRetests() : options;
    }

    private Submission claimAlone() {
        return new Submission.Emissions(List.of(), null, nextClaim(inForce()));
    }

    private long inForce() {
        return claim.place().path("release").asLong();
    }

    private @Nullable Bookmark nextClaim(long rank) {
        return setup.epoch().claims()
                ? new Bookmark(Admission.CLAIMS, claim.sequence() + 1, JsonObject.of("release", rank))
                : null;
    }
}
