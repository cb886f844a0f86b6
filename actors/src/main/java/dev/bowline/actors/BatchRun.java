package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link NamedReader#inBatches}, one turn at a time. */
final class BatchRun extends ReaderRun {
    private static final Logger LOG = LoggerFactory.getLogger(BatchRun.class);

    /** The offset after a batch's last fact, and the epoch of that fact's commit. */
    private static final Pattern POSITION = Pattern.compile("([1-9][0-9]{0,17})@(.*)");

    private final NamedReader.Opener opener;
    private final String source;

    private long next;

    /** The position of the last batch. Nothing that is wanted lies between that and {@link #next}, and a trim may remove it. */
    private @Nullable String taken;

    private int failures;

    /** The turn that the last one has asked for, until it begins. */
    private @Nullable Function<Head, Turn> step = head -> Turn.calling(this::open);

    /** Whether the receiver is open, and waits for a batch. */
    private boolean isReady;

    // Only turns set these.
    private @Nullable Receiver receiver;
    private Optional<String> stored = Optional.empty();

    BatchRun(NamedReader reader, NamedReader.Opener opener, Bookmark start, Setup setup, Runnable save) {
        super(reader, setup, save);
        this.opener = opener;
        this.source = start.source();
        this.next = start.sequence();
        this.taken = start.place().text("taken");
    }

    @Override
    @Nullable
    Turn next(Head head) {
        Function<Head, Turn> due = step;
        step = null;
        if (due != null) {
            return due.apply(head);
        } else if (isReady && next < head.nextOffset()) {
            isReady = false;
            return Turn.reading(() -> scan(head));
        }
        return null;
    }

    private synchronized void then(Function<Head, Turn> following) {
        step = following;
    }

    private void open() {
        call(null, next, () -> {
                    receiver = requireNonNull(opener.open(setup.id()), "no receiver was opened");
                    stored = requireNonNull(receiver.position(), "the receiver's position is null");
                })
                .ifPresentOrElse(this::reopen, () -> then(head -> Turn.reading(() -> resume(head))));
    }

    private void resume(Head head) {
        String position = stored.orElse(taken);
        if (position == null
                || position.equals(taken)
                || setup.settings().overruledPositions().contains(position)) {
            moveTo(next, taken, next >= head.nextOffset(), 0);
            return;
        }
        Matcher parts = POSITION.matcher(position);
        long offset = parts.matches() ? Long.parseLong(parts.group(1)) : 0;
        Optional<String> problem =
                offset == 0 ? Optional.of("is none that a machine gave") : problemWith(offset, parts.group(2), head);
        if (problem.isPresent()) {
            halt(
                    "its receiver's position \"" + position + "\" " + problem.get() + ". To go on from offset " + next
                            + " instead, add that position to the list bowline.overruled-positions and start the machine again");
        } else {
            if (taken != null && offset < offsetOf(taken)) {
                LOG.warn(
                        "machine {}: the receiver of the reader {} has gone back from position {} to {}, and gets the facts between again",
                        setup.id(),
                        reader.name(),
                        taken,
                        position);
            }
            // It is saved at once, since it may have gone back to where a trim could pass it.
            moveTo(offset, position, offset >= head.nextOffset(), SAVE_TUPLES);
        }
    }

    private static long offsetOf(String ownPosition) {
        return Long.parseLong(ownPosition, 0, ownPosition.indexOf('@'), 10);
    }

    private Optional<String> problemWith(long offset, String epoch, Head head) {
        try {
            return offset <= head.nextOffset()
                            && pages.epochAt(offset - 1, head).equals(epoch)
                    ? Optional.empty()
                    : Optional.of("is not on this log, which has been restored from a backup or is another journal");
        } catch (TrimmedException e) {
            return Optional.of("has been trimmed; the first offset kept is " + e.firstOffset());
        }
    }

    private void scan(Head head) {
        ReaderPages.Page page = pages.scan(next, head, HELD_BYTES);
        List<Delivery> batch = page.facts().stream().map(this::deliveryOf).toList();
        if (batch.isEmpty()) {
            moveTo(page.next(), taken, true, page.next() - next);
        } else {
            long last = batch.get(batch.size() - 1).offset();
            String position = (last + 1) + "@" + pages.epochAt(last, head);
            then(later -> Turn.calling(() -> take(batch, position, page.next())));
        }
    }

    private void take(List<Delivery> batch, String position, long end) {
        call(null, batch.get(0).offset(), () -> requireNonNull(receiver).take(batch, position))
                .ifPresentOrElse(this::reopen, () -> moveTo(end, position, true, end - next));
    }

    /** A receiver that opens has not mended for that, while a batch still waits for it. */
    private synchronized void moveTo(long offset, @Nullable String position, boolean hasMended, long tuples) {
        next = offset;
        taken = position;
        failures = hasMended ? 0 : failures;
        isReady = true;
        moved(tuples);
    }

    private void reopen(Throwable thrown) {
        close();
        synchronized (this) {
            failed("at offset " + next, ++failures, thrown, () -> then(head -> Turn.calling(this::open)));
        }
    }

    @Override
    void close() {
        Receiver open = receiver;
        receiver = null;
        if (open != null) {
            call(null, next, open::close)
                    .ifPresent(thrown -> LOG.warn(
                            "machine {}: the reader {} could not close its receiver",
                            setup.id(),
                            reader.name(),
                            thrown));
        }
    }

    @Override
    synchronized Bookmark bookmark() {
        return new Bookmark(source, next, taken == null ? JsonObject.EMPTY : JsonObject.of("taken", taken));
    }

    @Override
    synchronized int stuck() {
        return Math.min(failures, 1);
    }
}
