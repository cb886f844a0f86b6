package dev.bowline.core.reading;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Follower;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Reading} from a log that is given one tuple at a time, from offset 0. Not thread-safe. */
public final class LogReader {
    private static final int NOTES_MAX = 1000;
    private static final CommitStamp NO_ORIGIN = new CommitStamp(0, Instant.EPOCH, new UUID(0, 0), false);

    private final Predicate<@Nullable String> keys;
    private final Processor processor;
    private final Follower<Tuple> follower;
    private final Ledger ledger = new Ledger();
    private final Tallies tallies = new Tallies();
    private final Map<Long, String> asksFor = new HashMap<>();
    private final Map<CorrelationId, Reading.Deadline> timers = new LinkedHashMap<>();
    private final Map<Long, Reading.Failure> failures = new TreeMap<>();

    /** The offset of each failed request's failure, so that a retry can withdraw it. */
    private final Map<Long, Long> failedAt = new HashMap<>();

    private final List<Reading.Note> notes = new ArrayList<>();
    private long count;

    public LogReader(Strategies strategies) {
        this(strategies, key -> true);
    }

    /** A reader that reports only on the keys that pass this test. */
    public LogReader(Strategies strategies, Predicate<@Nullable String> keys) {
        this.keys = keys;
        this.processor = new Processor(strategies);
        this.follower = new Follower<>(processor, new Observer());
    }

    /** Takes the next tuple, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void accept(Tuple tuple) {
        if (tuple.offset() != count) {
            throw new IllegalArgumentException("expected offset " + count + " but found " + tuple.offset());
        }
        count++;
        if (follower.follow(tuple).source() == Follower.Source.DIVERGED) {
            note(tuple, "replay does not give this " + Labels.of(tuple.emission()) + " as the log has it");
        }
        ledger.read(tuple, NO_ORIGIN, change -> track(change, tuple));
        ledger.endWave();
        if (tuple.kind().isDefinition()) {
            tallies.defined(tuple, keys.test(tuple.key()) || tuple.key() == null);
        } else if (keys.test(tuple.key())) {
            tallies.logged(tuple);
            if (tuple.kind() == Kind.FACT) {
                noteFact(tuple, tuple.fact());
            }
        }
    }

    private void track(Change change, Tuple tuple) {
        if (change instanceof Change.Closed closed
                && (tuple.isFact(FactTypes.SERVICE_FAILED) || tuple.isFact(FactTypes.INFERENCE_FAILED))) {
            failedAt.put(closed.request().offset(), tuple.offset());
        } else if (change instanceof Change.Closed closed) {
            asksFor.remove(closed.request().offset());
        } else if (change instanceof Change.TimerEnded ended) {
            timers.remove(ended.handle());
        } else if (change instanceof Change.TimerSet set && keys.test(tuple.key())) {
            String after = tuple.fact().data().path("after").asString();
            timers.put(
                    set.timer().handle(),
                    new Reading.Deadline(set.timer().knotId(), tuple.key(), tuple.offset(), after));
        }
    }

    private void noteFact(Tuple tuple, Fact fact) {
        JsonObject data = fact.data();
        switch (fact.type()) {
            case FactTypes.SERVICE_REQUEST, FactTypes.INFERENCE_REQUEST ->
                asksFor.put(tuple.offset(), Labels.answerer(data));
            case FactTypes.SERVICE_FAILED, FactTypes.INFERENCE_FAILED, FactTypes.KNOT_FAILED, FactTypes.WAVE_HALTED -> {
                String subject = data.has("uid") ? data.text("uid") : data.text("knotId");
                String reason = requireNonNullElse(data.text("reason"), "no reason given");
                failures.put(
                        tuple.offset(), new Reading.Failure(tuple.key(), tuple.offset(), fact.type(), subject, reason));
            }
            case FactTypes.RETRY -> {
                Long failure = data.get("request") instanceof JsonNumber request && request.isLong()
                        ? failedAt.remove(request.asLong())
                        : null;
                if (failure != null) {
                    failures.remove(failure);
                }
            }
            default -> {}
        }
    }

    private void note(Tuple tuple, String text) {
        if ((keys.test(tuple.key()) || tuple.key() == null) && notes.size() < NOTES_MAX) {
            notes.add(new Reading.Note(tuple.key(), tuple.offset(), text));
        }
    }

    /** The reading so far. Ask for it at the end of a wave: tuples that have yet to come are reported as missing. */
    public Reading reading() {
        follower.finish();
        Waiting waiting = new Waiting(processor.members(), keys);
        return new Reading(
                count,
                tallies.activity(),
                waiting.clews(),
                waiting.barriers(),
                ledger.openRequests().stream()
                        .filter(request -> keys.test(request.key()))
                        .map(this::unanswered)
                        .toList(),
                List.copyOf(timers.values()),
                List.copyOf(failures.values()),
                notes.stream()
                        .sorted(Comparator.comparingLong(Reading.Note::offset))
                        .toList());
    }

    private Reading.Unanswered unanswered(OpenRequest request) {
        return new Reading.Unanswered(
                request.key(),
                request.uid(),
                request.offset(),
                requireNonNull(asksFor.get(request.offset())),
                request.attempt(),
                request.role() == OpenRequest.Role.CALLER ? Reading.Status.AWAITS_CALLER : Reading.Status.OPEN);
    }

    /** Notes each derived tuple under the tuple that it came from. */
    private final class Observer implements Follower.Listener<Tuple> {
        @Override
        public Effects effectsOf(Tuple tuple, BiConsumer<Emission, Tuple> expect) {
            return new Effects() {
                @Override
                public void emit(@Nullable ActiveDefinition by, Emission emission) {
                    if (by == null) {
                        note(
                                tuple,
                                "this definition cannot be replayed: "
                                        + emission.fact().data().text("reason"));
                        return;
                    } else if (keys.test(tuple.key())) {
                        tallies.emitted(by, emission);
                    }
                    expect.accept(emission, tuple);
                }

                @Override
                public void gathered(ActiveDefinition member, Tuple gathered) {
                    if (keys.test(gathered.key())) {
                        tallies.heard(member);
                    }
                }

                @Override
                public void superseded(ActiveDefinition member) {
                    note(
                            tuple,
                            member.id() + ", sown by " + member.emittedBy() + ", is superseded by "
                                    + tuple.payload().text("emittedBy"));
                }

                @Override
                public void skipped(Tuple fact) {
                    if (!FactTypes.isReserved(fact.fact().type())) {
                        note(fact, fact.fact().type() + " came after the key was closed, and was not wound");
                    }
                }
            };
        }

        @Override
        public void missing(Emission emission, Tuple cause) {
            note(cause, "replay gives a " + Labels.of(emission) + " that the log lacks");
        }
    }
}
