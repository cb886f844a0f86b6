package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.internal.processor.Load;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * All that the log must know of its past to judge the next submission: where it ends, its open work, recent submission
 * ids and bookmarks. Not thread-safe.
 */
public final class LogState {
    public static final int BOOKMARKS_MAX = 100_000;

    /** What the log should do with a submission. */
    public sealed interface Decision {}

    /** Wind these emissions; there is at least one. */
    public record Wind(List<Emission> emissions) implements Decision {}

    /** Append nothing. */
    public record Settle(Outcome outcome) implements Decision {}

    private record Seen(long fingerprint, long firstOffset, int count) {}

    private final int idWindow;
    private final Ledger ledger = new Ledger();
    private final Map<String, Seen> ids = new LinkedHashMap<>();
    private final Map<String, Bookmark> bookmarks = new HashMap<>();
    private long nextOffset;
    private long lastSequence;

    /** LogState for an empty log, which remember the last {@code idWindow} submission ids. */
    public LogState(int idWindow) {
        this.idWindow = idWindow;
    }

    /** Judges anything but a programme, which only the processor can compare with what is in force. */
    public Decision decide(Submission submission) {
        if (submission instanceof Submission.Emissions emissions) {
            return decideEmissions(emissions);
        } else if (submission instanceof Submission.FinalAnswer answer) {
            return ledger.current(answer.request()).isPresent()
                    ? wind(answer.emissions())
                    : reject(answer.request().uid() + " already has its answer");
        } else if (submission instanceof Submission.Redelivery redelivery) {
            return wind(ledger.current(redelivery.request()).stream()
                    .filter(current -> current.attempt() == redelivery.request().attempt())
                    .map(OpenRequest::redelivery)
                    .toList());
        } else if (submission instanceof Submission.Firing firing) {
            return wind(
                    ledger.isRunning(firing.timer()) ? List.of(firing.timer().fired()) : List.of());
        } else if (submission instanceof Submission.Cancellation cancellation) {
            return wind(ledger.openRequests().stream()
                    .filter(request -> Objects.equals(request.key(), cancellation.key()))
                    .map(request -> request.failure(Cause.CANCELLED, cancellation.reason()))
                    .toList());
        } else if (submission instanceof Submission.Retry retry) {
            CorrelationId handle = retry.handle();
            return ledger.openOrFailed(handle)
                    .map(request -> wind(List.of(request.retry())))
                    .orElseGet(() -> reject("key " + handle.key() + " has no open or failed request " + handle.uid()));
        }
        throw new IllegalArgumentException(
                "the processor decides on " + submission.getClass().getSimpleName());
    }

    public Decision decideLoad(Load load, boolean mayDropState) {
        return load.losses().isEmpty() || mayDropState
                ? wind(load.emissions())
                : reject("the changed programme would drop state: " + String.join("; ", load.losses()));
    }

    private Decision decideEmissions(Submission.Emissions submission) {
        Seen seen = submission.id() == null ? null : ids.get(submission.id());
        Bookmark bookmark = submission.bookmark();
        if (bookmark != null) {
            long expected = nextSequenceOf(bookmark.source());
            boolean isRepeat = seen == null
                    ? submission.emissions().isEmpty() && bookmark.equals(bookmarks.get(bookmark.source()))
                    : bookmark.sequence() < expected;
            if (bookmark.sequence() != expected && !isRepeat) {
                return reject("bookmark " + bookmark.sequence() + " of " + bookmark.source()
                        + " is out of turn; the next is " + expected);
            } else if (expected == 1 && bookmarks.size() >= BOOKMARKS_MAX) {
                return reject("a machine keeps bookmarks for " + BOOKMARKS_MAX + " sources at most");
            }
        }
        if (seen == null) {
            return wind(submission.emissions());
        }
        return seen.fingerprint() == Fingerprint.of(submission.emissions())
                ? new Settle(new Outcome.Appended(seen.firstOffset(), seen.count()))
                : reject("the id " + submission.id() + " was used at offset " + seen.firstOffset()
                        + " for other content");
    }

    boolean isInTurn(Bookmark bookmark) {
        return bookmark.sequence() == nextSequenceOf(bookmark.source());
    }

    private long nextSequenceOf(String source) {
        Bookmark last = bookmarks.get(source);
        return last == null ? 1 : last.sequence() + 1;
    }

    private Decision wind(List<Emission> emissions) {
        return emissions.isEmpty() ? new Settle(new Outcome.Appended(nextOffset, 0)) : new Wind(emissions);
    }

    private static Decision reject(String reason) {
        return new Settle(new Outcome.Rejected(reason));
    }

    /** Enters a commit that is already in the journal. */
    void enter(Commit commit, Consumer<Change> changes) {
        CommitStamp origin = commit.origin();
        commit.forEachWave((span, tuples) -> enter(origin, span, tuples, changes));
        commit.bookmarks().forEach(this::enter);
        endCommit();
    }

    void enter(CommitStamp origin, Commit.Span span, List<Tuple> wave, Consumer<Change> changes) {
        if (span.id() != null) {
            remember(span.id(), new Seen(span.fingerprint(), nextOffset, span.submitted()));
        }
        for (Tuple tuple : wave) {
            ledger.read(tuple, origin, changes);
        }
        ledger.endWave();
        nextOffset += wave.size();
    }

    void enter(Bookmark bookmark) {
        bookmarks.put(bookmark.source(), bookmark);
    }

    void endCommit() {
        lastSequence++;
    }

    private void remember(String id, Seen seen) {
        ids.put(id, seen);
        if (ids.size() > idWindow) {
            ids.remove(ids.keySet().iterator().next());
        }
    }

    public Ledger ledger() {
        return ledger;
    }

    public Map<String, Bookmark> bookmarks() {
        return Map.copyOf(bookmarks);
    }

    public long nextOffset() {
        return nextOffset;
    }

    /** The sequence number of the last commit; 0 if there is none. */
    public long lastSequence() {
        return lastSequence;
    }

    /** A copy of the books, taken between commits. */
    public Rows cut() {
        Row end = Row.of("end", nextOffset, lastSequence);
        return Rows.concat(List.of(
                sink -> sink.accept(end),
                Rows.of(ids, (id, seen) -> Row.of("id", id, seen.fingerprint(), seen.firstOffset(), seen.count())),
                Rows.of(bookmarks, (source, mark) -> Row.of("bookmark", source, mark.sequence(), mark.place())),
                ledger.cut()));
    }

    void restore(Row row) {
        switch (row.tag()) {
            case "end" -> {
                nextOffset = row.number(1);
                lastSequence = row.number(2);
            }
            case "id" -> remember(row.text(1), new Seen(row.number(2), row.number(3), (int) row.number(4)));
            case "bookmark" ->
                enter(new Bookmark(row.text(1), row.number(2), row.get(3).asObject()));
            default -> ledger.restore(row);
        }
    }
}
