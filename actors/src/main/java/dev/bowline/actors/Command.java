package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** What a machine takes as plain messages, through {@link Machine#ref}. {@link Machine} offers the same as stages. */
public sealed interface Command
        permits Command.Submit,
                Command.AwaitQuiescence,
                Command.Subscribe,
                Command.Respond,
                Command.Cancel,
                Command.Retry,
                Command.Intervene,
                Internal {

    /**
     * Appends emissions, together or not at all. Each gets exactly one reply.
     *
     * @param id a repeat under the same id gets the first receipt and appends nothing
     * @param bookmark stored in the same commit
     */
    record Submit(
            List<Emission> emissions,
            @Nullable String id,
            @Nullable Bookmark bookmark,
            ActorRef<Reply> replyTo) implements Command {
        public Submit {
            emissions = List.copyOf(emissions);
            requireNonNull(replyTo, "replyTo");
        }

        public Submit(List<Emission> emissions, ActorRef<Reply> replyTo) {
            this(emissions, null, null, replyTo);
        }

        public Submit(String id, List<Emission> emissions, ActorRef<Reply> replyTo) {
            this(emissions, id, null, replyTo);
        }
    }

    /**
     * Replies once all that was submitted before it is durable and no controller's answer is outstanding.
     *
     * @param key the key to wait for; null for the whole machine
     */
    record AwaitQuiescence(@Nullable String key, ActorRef<Quiescence> replyTo) implements Command {
        public AwaitQuiescence {
            requireNonNull(replyTo, "replyTo");
        }

        public AwaitQuiescence(ActorRef<Quiescence> replyTo) {
            this(null, replyTo);
        }
    }

    /**
     * Sends every durable tuple from this offset on, in order, until the subscriber or the machine stops. Messages have
     * no back-pressure; {@link Machine#tuples} has.
     */
    record Subscribe(long fromOffset, ActorRef<Tuple> subscriber) implements Command {
        public Subscribe {
            requireNonNull(subscriber, "subscriber");
        }
    }

    /** Answers a {@code via: caller} request. A result that breaks its schema is refused, and the request stays open. */
    record Respond(@Nullable String key, String uid, Json result, ActorRef<Reply> replyTo) implements Command {
        public Respond {
            requireNonNull(replyTo, "replyTo");
        }
    }

    /** Fails every open request on a key with the cause {@code cancelled}. The receipt counts them. */
    record Cancel(@Nullable String key, ActorRef<Reply> replyTo) implements Command {
        public Cancel {
            requireNonNull(replyTo, "replyTo");
        }
    }

    /** Responds, cancels, retries, dismisses or forgets. A repeat under the same id gets the first receipt and does nothing. */
    record Intervene(@Nullable String id, Intervention intervention, ActorRef<Reply> replyTo) implements Command {
        public Intervene {
            requireNonNull(intervention, "intervention");
            requireNonNull(replyTo, "replyTo");
        }
    }

    /** Sends a failed or open request again, for one more final answer. */
    record Retry(@Nullable String key, String uid, ActorRef<Reply> replyTo) implements Command {
        public Retry {
            requireNonNull(replyTo, "replyTo");
        }
    }
}
