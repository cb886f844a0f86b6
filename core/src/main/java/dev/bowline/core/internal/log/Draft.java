package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.processor.Wave;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** A commit in the making. It enters each wave in the books at once, so that the next submission is judged after it. */
public final class Draft {
    private final LogState books;
    private final CommitStamp origin;
    private final long firstOffset;
    private final List<Commit.Span> waves = new ArrayList<>();
    private final List<Tuple> tuples = new ArrayList<>();
    private final Map<String, Bookmark> bookmarks = new LinkedHashMap<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private long bytes;

    public Draft(LogState books, Instant time, UUID epoch) {
        this.books = books;
        this.origin =
                new CommitStamp(books.lastSequence() + 1, Instant.ofEpochMilli(time.toEpochMilli()), epoch, false);
        this.firstOffset = books.nextOffset();
    }

    /** Adds a submission whose wave is over. */
    public void add(Submission submission, Wave wave) {
        Commit.Span span = submission instanceof Submission.Emissions emissions && emissions.id() != null
                ? new Commit.Span(
                        wave.submitted(), wave.tuples().size(), emissions.id(), Fingerprint.of(emissions.emissions()))
                : new Commit.Span(wave.submitted(), wave.tuples().size(), null, 0);
        Outcome appended = new Outcome.Appended(books.nextOffset(), wave.submitted());
        books.enter(origin, span, wave.tuples(), changes::add);
        waves.add(span);
        for (Tuple tuple : wave.tuples()) {
            tuples.add(tuple);
            bytes += tuple.payload().weight();
        }
        settle(submission, appended);
    }

    /** Adds a submission that appends nothing. Its bookmark still moves, unless it is rejected. */
    public void settle(Submission submission, Outcome outcome) {
        outcomes.add(outcome);
        Bookmark bookmark = submission.bookmark();
        if (outcome instanceof Outcome.Appended && bookmark != null && books.isInTurn(bookmark)) {
            books.enter(bookmark);
            bookmarks.put(bookmark.source(), bookmark);
        }
    }

    /** As {@link Commit#weight}. */
    public long weight() {
        return bytes;
    }

    public boolean hasReached(int tuplesMax, long bytesMax) {
        return tuples.size() >= tuplesMax || bytes >= bytesMax;
    }

    /** One for each submission added, in order. */
    public List<Outcome> outcomes() {
        return outcomes;
    }

    public List<Change> changes() {
        return changes;
    }

    /** Ends the draft; nothing if there is nothing to store. */
    public Optional<Commit> seal() {
        if (tuples.isEmpty() && bookmarks.isEmpty()) {
            return Optional.empty();
        }
        books.endCommit();
        return Optional.of(new Commit(
                origin, firstOffset, List.copyOf(waves), List.copyOf(bookmarks.values()), List.copyOf(tuples)));
    }
}
