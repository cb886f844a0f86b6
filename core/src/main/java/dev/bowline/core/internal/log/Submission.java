package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Bookmark;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.core.json.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that wants to go on the log, whole or not at all. */
public sealed interface Submission {
    /** A caller's emissions, which have passed {@link Admission}. */
    record Emissions(
            List<Emission> emissions,
            @Nullable String id,
            @Nullable Bookmark bookmark,
            Trace trace) implements Submission {
        /** With no trace. */
        public Emissions(List<Emission> emissions, @Nullable String id, @Nullable Bookmark bookmark) {
            this(emissions, id, bookmark, Trace.NONE);
        }
    }

    /**
     * An item of a feed. Its bookmark has the position after it, and the feed has nothing else for this log between
     * {@code from} and there. So it is taken once and in its turn, whoever sends it and however often.
     */
    record Fed(long from, Emissions submission) implements Submission {
        @Override
        public List<Emission> emissions() {
            return submission.emissions();
        }

        @Override
        public Bookmark bookmark() {
            return requireNonNull(submission.bookmark());
        }
    }

    /** Appends nothing, and stores the bookmark whatever its sequence; unless it {@code replaces}, only if its source has none. */
    record SetBookmark(Bookmark bookmark, boolean replaces) implements Submission {}

    /**
     * A programme's definitions; only those that differ are appended.
     *
     * @param redefined knots and binds to define afresh though they do not differ
     */
    record Programme(
            List<Emission> definitions,
            LoadOptions options,
            Set<DefinitionId> redefined,
            @Nullable Bookmark bookmark) implements Submission {}

    /** A request's final answer; dropped if it has one. */
    record FinalAnswer(OpenRequest request, List<Emission> emissions) implements Submission {}

    /** The record of a resend; dropped if that attempt is on record or the request is answered. */
    record Redelivery(OpenRequest request) implements Submission {}

    /** The record of a request's first send, where a controller needs one; dropped if any send is on record. */
    record FirstSend(OpenRequest request) implements Submission {}

    /** Appends nothing of its own. It says that its time has come, so the timers that are due by then fire. */
    record Tick() implements Submission {}

    /** Fails every open request on a key. */
    record Cancellation(@Nullable String key, String reason) implements Submission {}

    /** Cancels the requests on a key, and drops all its state. */
    record Erasure(String key) implements Submission {}

    record Retry(CorrelationId request) implements Submission {}

    /** Takes the unhandled failure at this offset off the list. */
    record Dismissal(@Nullable String key, long offset) implements Submission {}

    /**
     * A caller's result for a {@code via: caller} request.
     *
     * @param publish gives the emissions that answer the request with it, or throws {@link IllegalArgumentException}
     */
    record Response(CorrelationId request, Json result, Function<OpenRequest, List<Emission>> publish)
            implements Submission {
        @Override
        public long weight() {
            return result.weight();
        }

        @Override
        public long footprint() {
            return result.footprint();
        }
    }

    /**
     * Another under a submission id, which is judged only if the id is new.
     *
     * @param asked what the caller asked for, by which a repeat is known
     */
    record Identified(String id, Json asked, Submission submission) implements Submission {
        @Override
        public long weight() {
            return submission.weight();
        }

        @Override
        public long footprint() {
            return submission.footprint();
        }
    }

    /**
     * A fact from another partition.
     *
     * @param sent how many that one has forwarded to this one so far
     */
    record Arrival(int from, long sent, Forward forward) implements Submission {
        @Override
        public List<Emission> emissions() {
            return List.of(forward.fact());
        }
    }

    /** The record that another partition has all that was forwarded to it, up to and with this one. */
    record Delivery(int to, long sequence) implements Submission {}

    /** Appends nothing. Its answer is as of all that came before it, and is given only once that is durable. */
    record Question(Function<ReadModel, Deferred<?>> ask) implements Submission {}

    /** Ends its commit, and asks for a copy of the state after that. */
    record Snapshot() implements Submission {}

    /** Stored with it, unless it is rejected. */
    default @Nullable Bookmark bookmark() {
        return null;
    }

    /** The emissions that it comes with. */
    default List<Emission> emissions() {
        return List.of();
    }

    /** The keys that a caller's submission is about. */
    default Stream<@Nullable String> keys() {
        if (this instanceof Identified identified) {
            return identified.submission().keys();
        } else if (this instanceof Response response) {
            return Stream.<@Nullable String>of(response.request().key());
        } else if (this instanceof Retry retry) {
            return Stream.<@Nullable String>of(retry.request().key());
        } else if (this instanceof Cancellation cancellation) {
            return Stream.<@Nullable String>of(cancellation.key());
        } else if (this instanceof Erasure erasure) {
            return Stream.<@Nullable String>of(erasure.key());
        }
        return this instanceof Dismissal dismissal
                ? Stream.<@Nullable String>of(dismissal.key())
                : emissions().stream().map(Emission::key);
    }

    /** About how many bytes it holds, as JSON. */
    default long weight() {
        long total = 0;
        for (Emission emission : emissions()) {
            total += emission.payload().weight();
        }
        return total;
    }

    /** About how much heap it holds. */
    default long footprint() {
        Bookmark mark = bookmark();
        Submission inner = this instanceof Fed fed ? fed.submission() : this;
        return Limits.footprintOf(emissions())
                + (inner instanceof Emissions traced ? traced.trace().footprint() : 0)
                + (mark != null ? mark.place().footprint() : 0);
    }
}
