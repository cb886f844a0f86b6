package dev.bowline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.config.Programme;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.files.Bytes;
import dev.bowline.files.InputFacts;
import dev.bowline.membrane.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/** Feeds checked rows to a machine, many at a time, each under a bookmark so that none is ever fed twice. */
final class Feeder {
    private static final int IN_FLIGHT_MAX = 2000;
    private static final long IN_FLIGHT_BYTES_MAX = Math.min(8 << 20, HeapShare.SUBMISSIONS.bytes() / 2);

    /** What a row is taken to leave open until controllers have answered, beside its own data. */
    private static final int OPEN_WORK_BYTES = 1000;

    private record Ending(@Nullable String key, String factType) {}

    private record Sent(
            CompletionStage<Receipt> receipt, long bytes, InputFacts feed, long line, Consumer<Receipt> then) {}

    private final Machine machine;
    private final boolean lockstep;
    private final int inFlightMax;
    private final long inFlightBytesMax;
    private final List<Programme.Input> inputs;
    private final Deque<Sent> inFlight = new ArrayDeque<>();
    private long inFlightBytes;
    private long bytesSinceQuiescence;

    /** The {@code ends} facts to submit, each with what identifies the last row before it. */
    private final Map<Ending, String> endings = new LinkedHashMap<>();

    Feeder(Machine machine, Programme programme, Config settings) {
        this.machine = machine;
        this.lockstep = settings.getBoolean("bowline.lockstep");
        // Within the inbox's limits, so that it turns no row away.
        this.inFlightMax =
                lockstep ? 0 : Math.min(IN_FLIGHT_MAX, settings.getInt("bowline.limits.inbox-submissions") - 1);
        this.inFlightBytesMax = Math.min(IN_FLIGHT_BYTES_MAX, settings.getBytes("bowline.limits.inbox-bytes") - 1);
        this.inputs = programme.inputs();
    }

    /** Feeds what has not been fed before, then the {@code ends} facts, and returns when all of that is durable. */
    List<FeedPosition> feed(List<InputFacts> feeds, Set<String> forgottenKeys) {
        Map<String, Bookmark> bookmarks =
                machine.bookmarks().toCompletableFuture().join();
        List<FeedPosition> positions =
                feeds.stream().map(feed -> FeedPosition.of(feed, bookmarks)).toList();
        if (!forgottenKeys.isEmpty()) {
            positions.forEach(position -> refuseRowsOn(forgottenKeys, position));
        }
        pause();
        positions.forEach(this::feedRows);
        settle(0);
        if (!endings.isEmpty()) {
            endings.forEach((ending, after) -> send(
                    endId(ending, after),
                    List.of(Emission.fact(ending.key(), ending.factType(), JsonObject.EMPTY)),
                    null,
                    feeds.get(0),
                    0,
                    receipt -> {}));
            settle(0);
            for (FeedPosition position : positions) {
                if (position.isPastLastEnd()) {
                    send(null, List.of(), position.mark(true), position.feed(), 0, receipt -> {});
                }
            }
            settle(0);
        }
        return positions;
    }

    /** Binds would act on such a row, and might copy it to other keys, just before it was forgotten. */
    private static void refuseRowsOn(Set<String> forgottenKeys, FeedPosition position) {
        AtomicLong rows = new AtomicLong();
        position.feed().forEach(row -> {
            String key = row.fact().key();
            if (rows.incrementAndGet() > position.rowsFedBefore() && key != null && forgottenKeys.contains(key)) {
                throw new IllegalArgumentException("this would feed " + Json.of(key)
                        + ", which --forget erases. Leave it out, or feed it in a run of its own");
            }
        });
    }

    private void feedRows(FeedPosition position) {
        InputFacts feed = position.feed();
        feed.forEach(row -> {
            boolean unfed = position.pass(row);
            boolean resumable = feed.identity().isPresent();
            if (resumable && position.isPastLastEnd()) {
                noteEndings(row, feed.reading() + position.digest());
            }
            if (unfed) {
                // Standard input has no digest to go by, but a row with an id gets its first receipt again.
                send(row.id(), List.of(row.fact()), position.mark(false), feed, row.line(), receipt -> {
                    if (!resumable) {
                        noteEndings(row, "offset " + receipt.firstOffset());
                    }
                });
            }
        });
    }

    private void noteEndings(InputFacts.Row row, String after) {
        inputs.stream()
                .filter(input -> input.writes().equals(row.fact().fact().type()))
                .flatMap(input -> input.ends().stream())
                .forEach(ends -> endings.put(new Ending(row.fact().key(), ends), after));
    }

    /** The same if a run is cut short between its {@code ends} and the bookmark that records them. */
    private static String endId(Ending ending, String after) {
        byte[] identity =
                JsonArray.of(ending.key(), ending.factType(), after).toString().getBytes(UTF_8);
        return "ends:" + Bytes.digest(identity).substring(0, 32);
    }

    private void send(
            @Nullable String id,
            List<Emission> emissions,
            @Nullable Bookmark bookmark,
            InputFacts feed,
            long line,
            Consumer<Receipt> then) {
        long bytes = emissions.stream()
                .mapToLong(emission ->
                        Math.max(emission.payload().weight(), emission.payload().footprint()))
                .sum();
        inFlight.add(new Sent(machine.emit(id, emissions, bookmark), bytes, feed, line, then));
        inFlightBytes += bytes;
        settle(inFlightMax);
        pause();
        bytesSinceQuiescence += bytes + OPEN_WORK_BYTES;
        if (bytesSinceQuiescence > HeapShare.STATE.bytes() / 4) {
            // Or a slow controller's backlog would fill the machine's state. A defect is reported when all is fed.
            machine.quiescence()
                    .exceptionally(defect -> Done.done())
                    .toCompletableFuture()
                    .join();
            bytesSinceQuiescence = 0;
        }
    }

    private void pause() {
        if (lockstep) {
            machine.quiescence().toCompletableFuture().join();
        }
    }

    /** Waits for the oldest receipts until no more than this many are outstanding. */
    private void settle(int outstanding) {
        while (inFlight.size() > outstanding || inFlightBytes > inFlightBytesMax) {
            Sent sent = inFlight.removeFirst();
            inFlightBytes -= sent.bytes();
            try {
                sent.then().accept(sent.receipt().toCompletableFuture().join());
            } catch (CompletionException e) {
                if (Stages.causeOf(e) instanceof SubmissionException failure
                        && failure.reply() instanceof Reply.Refused refused) {
                    if (refused.machineEnded()) {
                        // This throws the machine's own reason.
                        machine.bookmarks().toCompletableFuture().join();
                    }
                    throw BadInput.at(sent.feed().name(), sent.line(), refused.reason());
                }
                throw e;
            }
        }
    }
}
