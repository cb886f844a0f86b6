package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.RecentIds.Seen;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the log must know of its past to judge the next submission: where it ends, its open work, recent submission
 * ids and bookmarks. Not thread-safe.
 */
public final class LogState {
    /** The source of the bookmarks that are {@linkplain Remember notes of ids}. */
    private static final String ID_NOTES = Admission.OWN + "id";

    /** What the log should do with a submission. */
    public sealed interface Decision {}

    /** Wind these emissions; there is at least one. The rest is as in {@link Wave}. */
    public record Append(List<Emission> emissions, @Nullable String id, long fingerprint, long origin, Trace trace)
            implements Decision {
        /** With no id, origin or trace. */
        public Append(List<Emission> emissions) {
            this(emissions, null, 0, Origins.NONE, Trace.NONE);
        }
    }

    /** Append nothing. */
    public record Settle(Outcome outcome) implements Decision {}

    /** Append nothing, but store with the commit this note of an id or a delivery, which has no wave to be stored with. */
    public record Remember(Outcome outcome, Bookmark note) implements Decision {}

    private final Ledger ledger;
    private final Tallies tallies = new Tallies();
    private final RecentIds ids;
    private final Bookmarks bookmarks;
    private long nextOffset;
    private CommitStamp lastCommit = new CommitStamp(0, "", false);

    /** The epoch of the first commit, which tells this log and its backups from all others. */
    private String journal = "";

    private int rules = Rules.TODAY;
    private long checkpoint;
    private boolean lacksState;

    /** For an empty log. It remembers the last {@code idWindow} submission ids. */
    public LogState(WaitIndex waits, int idWindow, AskingKnots knots) {
        this.bookmarks = new Bookmarks(waits.stateSize());
        this.ids = new RecentIds(idWindow, waits.stateSize());
        this.ledger = new Ledger(waits, knots);
    }

    /** Judges a submission that needs no knot or bind for that. */
    public Decision decide(Submission submission) {
        if (submission instanceof Submission.Emissions emissions) {
            return decideEmissions(emissions);
        } else if (submission instanceof Submission.Fed fed) {
            return decideFed(fed);
        } else if (submission instanceof Submission.SetBookmark set) {
            return bookmarks.lackOfRoomFor(set.bookmark()).map(LogState::reject).orElseGet(() -> wind(List.of()));
        } else if (submission instanceof Submission.Identified identified) {
            return decideIdentified(identified);
        } else if (submission instanceof Submission.Response response) {
            return decideResponse(response);
        } else if (submission instanceof Submission.FinalAnswer answer) {
            return ledger.current(answer.request())
                    .map(request -> answer(request, answer.emissions()))
                    .orElseGet(() -> reject(answer.request().uid() + " already has its answer"));
        } else if (submission instanceof Submission.Redelivery redelivery) {
            return wind(ledger.current(redelivery.request()).stream()
                    .filter(current -> current.attempt() == redelivery.request().attempt())
                    .map(OpenRequest::redelivery)
                    .toList());
        } else if (submission instanceof Submission.FirstSend send) {
            return wind(ledger.current(send.request()).stream()
                    .filter(current -> current.standing() == OpenRequest.Standing.NEW)
                    .map(OpenRequest::firstSend)
                    .toList());
        } else if (submission instanceof Submission.Delivery delivery) {
            return new Remember(new Outcome.Appended(nextOffset, 0), Forwards.noteOf(delivery));
        } else if (submission instanceof Submission.Tick) {
            return wind(List.of());
        } else if (submission instanceof Submission.Cancellation cancellation) {
            List<OpenRequest> open = ledger.requestsOn(cancellation.key()).stream()
                    .map(Wait::value)
                    .toList();
            List<Emission> failures = open.stream()
                    .map(request -> request.failure(Cause.CANCELLED, cancellation.reason()))
                    .toList();
            return open.isEmpty()
                    ? wind(failures)
                    : new Append(failures, null, 0, Origins.NONE, open.get(0).trace());
        } else if (submission instanceof Submission.Erasure erasure) {
            return wind(Stream.concat(
                            ledger.requestsOn(erasure.key()).stream()
                                    .map(wait -> wait.value().erasure()),
                            Stream.of(Emission.fact(erasure.key(), FactTypes.FORGOTTEN, JsonObject.EMPTY)))
                    .toList());
        } else if (submission instanceof Submission.Retry retry) {
            CorrelationId id = retry.request();
            return ledger.openOrFailed(id)
                    .findFirst()
                    .map(this::decideRetry)
                    .orElseGet(() -> reject("key " + id.key() + " has no open or failed request " + id.uid()));
        } else if (submission instanceof Submission.Dismissal dismissal) {
            JsonObject data = JsonObject.of("failure", dismissal.offset());
            return ledger.failures()
                            .unhandledAt(dismissal.key(), dismissal.offset())
                            .isPresent()
                    ? wind(List.of(Emission.fact(dismissal.key(), FactTypes.DISMISSED, data)))
                    : reject("key " + dismissal.key() + " has no unhandled failure at offset " + dismissal.offset());
        }
        throw new IllegalArgumentException(
                "the processor decides on " + submission.getClass().getSimpleName());
    }

    private Decision decideRetry(OpenRequest request) {
        String which = request.uid() + " on key " + request.key();
        if (ledger.isOfEndedList(request)) {
            return reject(
                    "the list of " + which
                            + " has ended, and its fact has told the programme that this item failed. Submit the item anew, and dismiss the failure");
        }
        return ledger.ofKnots.isPassedBy(request)
                ? reject("the conversation has gone on or ended without " + which + ". Dismiss its failure")
                : wind(List.of(request.retry()));
    }

    private Decision decideResponse(Submission.Response response) {
        CorrelationId id = response.request();
        OpenRequest request = ledger.awaitingCaller(id);
        if (request == null) {
            return reject("no request " + id.uid() + " awaits a caller on key " + id.key());
        } else if (ledger.isQueued(request)) {
            return reject("the request " + id.uid() + " on key " + id.key()
                    + " is serial, and an earlier one has no answer yet");
        }
        try {
            return answer(request, response.publish().apply(request));
        } catch (IllegalArgumentException e) {
            return reject(String.valueOf(e.getMessage()));
        }
    }

    private Decision answer(OpenRequest request, List<Emission> emissions) {
        String type = emissions.get(emissions.size() - 1).payload().text("factType");
        boolean failed = FactTypes.isFailedRequest(type);
        List<Emission> named = new ArrayList<>(emissions);
        named.replaceAll(request::underItsId);
        return new Append(named, null, 0, ledger.origins.ofAnswer(request, failed), request.trace());
    }

    /** What fires the first timer or schedule that is due by this time, if any is. */
    public @Nullable Append firingBy(Instant time, Limits limits) {
        Timer timer = ledger.timers().next();
        Schedules.Running schedule = ledger.schedules().next();
        if (schedule != null
                && !schedule.due().isAfter(time)
                && (timer == null || schedule.due().isBefore(timer.due()))) {
            List<Emission> fired = schedule.firedBy(time);
            return new Append(
                    fired,
                    null,
                    0,
                    Origins.ofId(journal, Admission.OWN + fired.get(0).payload()),
                    Trace.NONE);
        }
        return timer == null || timer.due().isAfter(time)
                ? null
                : new Append(List.of(timer.fired(limits.chainSize())), null, 0, timer.origin(), timer.trace());
    }

    /** Judges the definitions that a load would append, by the state that they would drop. */
    public Decision decideLoad(List<Emission> definitions, List<String> losses) {
        return losses.isEmpty()
                ? wind(definitions)
                : reject("the changed programme would drop state: " + String.join("; ", losses));
    }

    private Decision decideEmissions(Submission.Emissions submission) {
        Seen seen = submission.id() == null ? null : ids.get(submission.id());
        Bookmark bookmark = submission.bookmark();
        List<Emission> emissions = submission.emissions();
        Optional<String> problem = bookmark == null
                ? Optional.empty()
                : bookmarks.problemWith(bookmark, seen != null, emissions.isEmpty());
        if (problem.isPresent()) {
            return reject(problem.get());
        }
        return seen == null ? append(submission) : repeat(submission.id(), seen, Fingerprint.of(emissions));
    }

    private Decision decideFed(Submission.Fed fed) {
        if (!bookmarks.hasReached(fed)) {
            return new Settle(new Outcome.Postponed());
        }
        return bookmarks.hasPassed(fed.bookmark()) ? wind(List.of()) : append(fed.submission());
    }

    private Decision append(Submission.Emissions submission) {
        List<Emission> emissions = submission.emissions();
        if (emissions.isEmpty()) {
            return wind(emissions);
        }
        String id = submission.id();
        Bookmark bookmark = submission.bookmark();
        long origin = id != null && !id.startsWith(Admission.OWN)
                ? Origins.ofId(journal, id)
                : bookmark != null ? ledger.origins.ofBookmark(journal, bookmark) : Origins.NONE;
        return new Append(emissions, id, id == null ? 0 : Fingerprint.of(emissions), origin, submission.trace());
    }

    private Decision decideIdentified(Submission.Identified identified) {
        String id = identified.id();
        long fingerprint = Fingerprint.of(identified.asked());
        Seen seen = ids.get(id);
        if (seen != null) {
            return repeat(id, seen, fingerprint);
        }
        Decision first = decide(identified.submission());
        if (first instanceof Append append) {
            return new Append(append.emissions(), id, fingerprint, append.origin(), append.trace());
        } else if (first instanceof Settle settle && settle.outcome() instanceof Outcome.Appended) {
            // A cancellation that found nothing must not, when it is repeated, cancel what was asked since.
            return new Remember(
                    settle.outcome(),
                    new Bookmark(
                            ID_NOTES,
                            1,
                            JsonObject.of("id", id, "fingerprint", fingerprint).with("offset", nextOffset)));
        }
        return first;
    }

    /** Why emissions with this {@link Fingerprint} would be refused under this id, if they would. */
    public Optional<String> reuseOf(String id, long fingerprint) {
        return Optional.ofNullable(ids.get(id))
                .filter(seen -> seen.fingerprint() != fingerprint)
                .map(seen -> reuse(id, seen));
    }

    private static String reuse(@Nullable String id, Seen seen) {
        return "the id " + id + " was used at offset " + seen.firstOffset() + " for other content";
    }

    private static Decision repeat(@Nullable String id, Seen seen, long fingerprint) {
        return seen.fingerprint() == fingerprint
                ? new Settle(new Outcome.Appended(seen.firstOffset(), seen.count()))
                : reject(reuse(id, seen));
    }

    private Decision wind(List<Emission> emissions) {
        return emissions.isEmpty() ? new Settle(new Outcome.Appended(nextOffset, 0)) : new Append(emissions);
    }

    private static Decision reject(String reason) {
        return new Settle(new Outcome.Rejected(reason));
    }

    /** Call before a commit's submissions are judged, or its waves entered. */
    public void beginCommit(CommitStamp commit) {
        journal = lastSequence() == 0 ? commit.epoch() : journal;
    }

    /** Enters a wave that the processor has finished. It gives answers their causes, in the wave's own list of entries. */
    public void enter(Wave wave, List<@Nullable String> closedKeys, CommitStamp commit, Consumer<Change> changes) {
        if (wave.id() != null) {
            ids.add(wave.id(), new Seen(wave.fingerprint(), nextOffset, wave.submitted()));
        }
        ledger.beginWave(commit, wave.origin());
        List<Entry> entries = wave.entries();
        for (int i = 0; i < entries.size(); i++) {
            entries.set(i, ledger.read(entries.get(i), commit, changes));
            tallies.count(entries.get(i));
        }
        ledger.endWave(closedKeys);
        nextOffset += entries.size();
    }

    public void enter(Bookmark bookmark) {
        if (bookmark.source().equals(ID_NOTES)) {
            JsonObject note = bookmark.place();
            ids.add(
                    note.path("id").asString(),
                    new Seen(
                            note.path("fingerprint").asLong(),
                            note.path("offset").asLong(),
                            0));
        } else if (bookmark.source().equals(Forwards.NOTES)) {
            ledger.forwards().enter(bookmark);
        } else {
            bookmarks.enter(bookmark);
        }
    }

    /** The next commit, for a writer that derives nothing: it has only this bookmark, and the rules of the last. */
    public Commit commitOf(Bookmark bookmark, String epoch) {
        CommitStamp stamp = new CommitStamp(lastCommit.sequence() + 1, epoch, lastCommit.imported());
        return new Commit(stamp, rules, nextOffset, List.of(), List.of(bookmark), checkpoint, null);
    }

    public void endCommit(CommitStamp commit, int itsRules, long itsCheckpoint) {
        lastCommit = commit;
        lacksState &= commit.imported();
        rules = itsRules;
        checkpoint = itsCheckpoint;
    }

    /** Makes an empty log one that starts at this offset, after this commit, and knows nothing of what was before. */
    public void startAt(long offset, CommitStamp before) {
        nextOffset = offset;
        tallies.countFrom(offset);
        lacksState = true;
        copiedAs(before.epoch());
        endCommit(before, Rules.UNKNOWN, 0);
    }

    /** Whether it was {@linkplain #startAt started} so, and no machine has written to it since. */
    public boolean lacksState() {
        return lacksState;
    }

    /** Makes it the state of an import: a journal of its own, whose open requests wait to be retried. */
    public void copiedAs(String epoch) {
        journal = epoch;
        checkpoint = 0;
        ledger.holdRequests();
    }

    public RecentIds ids() {
        return ids;
    }

    public Ledger ledger() {
        return ledger;
    }

    public Bookmarks bookmarks() {
        return bookmarks;
    }

    public long nextOffset() {
        return nextOffset;
    }

    /** The sequence number of the last commit; 0 if there is none. */
    public long lastSequence() {
        return lastCommit.sequence();
    }

    public CommitStamp lastCommit() {
        return lastCommit;
    }

    /** Whether the last commit was derived by other rules than today's. */
    public boolean hasOlderRules() {
        return rules != Rules.TODAY;
    }

    /** As {@link Commit#checkpoint}. */
    public long checkpoint() {
        return checkpoint;
    }

    public Tallies tallies() {
        return tallies;
    }

    /** A copy of all but the tallies, taken between commits. */
    public Rows cut() {
        Row end = Row.of("end", nextOffset, lastCommit.toJson(), rules, checkpoint, journal);
        return Rows.concat(List.of(
                sink -> sink.accept(end),
                Rows.of(lacksState ? List.of("lacks") : List.<String>of(), Row::of),
                ids.cut(),
                bookmarks.cut(),
                ledger.cut()));
    }

    public void restore(Row row) {
        switch (row.tag()) {
            case "end" -> {
                nextOffset = row.number(1);
                journal = row.text(5);
                endCommit(CommitStamp.fromJson(row.get(2)), (int) row.number(3), row.number(4));
            }
            case "lacks" -> lacksState = true;
            case "id" -> ids.restore(row);
            case "bookmark" -> bookmarks.restore(row);
            default -> ledger.restore(row);
        }
    }
}
