package dev.bowline.actors;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.HeapShare;
import dev.bowline.core.internal.Limits;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.dispatch.Envelope;
import org.apache.pekko.dispatch.MailboxType;
import org.apache.pekko.dispatch.MessageQueue;
import org.apache.pekko.dispatch.NodeMessageQueue;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The machine actor's mailbox. Senders can be quicker than the actor is at turning them away, so once too many
 * submissions are unread, further ones get {@code Overloaded} on their sender's own thread. Other messages always pass.
 */
final class SubmissionMailbox implements MailboxType {
    private final int submissionsMax;
    private final long bytesMax;

    SubmissionMailbox(ActorSystem.Settings settings, Config config) {
        submissionsMax = config.getInt("submissions-max");
        bytesMax = HeapShare.SUBMISSIONS.atMost(config.getBytes("bytes-max"));
    }

    @Override
    public MessageQueue create(Option<ActorRef> owner, Option<ActorSystem> system) {
        return new Counted();
    }

    /** The heap that a caller's submission or answer takes; negative for any other message. */
    private static long footprintOf(Object message) {
        if (message instanceof Command.Submit submit) {
            return Limits.footprintOf(submit.emissions());
        } else if (message instanceof Command.Respond respond) {
            return respond.result().footprint();
        }
        Operation<?> operation = message instanceof Internal.Invocation<?> asked ? asked.operation() : null;
        if (operation instanceof Operation.Respond respond) {
            return respond.result().footprint();
        }
        return operation instanceof Operation.Append append ? append.submission().footprint() : -1;
    }

    private final class Counted implements MessageQueue {
        private final NodeMessageQueue queue = new NodeMessageQueue();
        private final AtomicInteger submissions = new AtomicInteger();
        private final AtomicLong bytes = new AtomicLong();

        @Override
        public void enqueue(ActorRef receiver, Envelope envelope) {
            boolean full = submissions.get() >= submissionsMax || bytes.get() >= bytesMax;
            if (full && envelope.message() instanceof Command.Submit submit) {
                submit.replyTo().tell(new Reply.Overloaded());
            } else if (full && envelope.message() instanceof Command.Respond respond) {
                respond.replyTo().tell(new Reply.Overloaded());
            } else if (full && footprintOf(envelope.message()) >= 0) {
                ((Internal.Invocation<?>) envelope.message()).complete(new Reply.Overloaded());
            } else {
                count(envelope, 1);
                queue.enqueue(receiver, envelope);
            }
        }

        @Override
        public @Nullable Envelope dequeue() {
            Envelope envelope = queue.dequeue();
            if (envelope != null) {
                count(envelope, -1);
            }
            return envelope;
        }

        private void count(Envelope envelope, int sign) {
            long footprint = footprintOf(envelope.message());
            if (footprint >= 0) {
                submissions.addAndGet(sign);
                bytes.addAndGet(sign * footprint);
            }
        }

        @Override
        public int numberOfMessages() {
            return queue.numberOfMessages();
        }

        @Override
        public boolean hasMessages() {
            return queue.hasMessages();
        }

        @Override
        public void cleanUp(ActorRef owner, MessageQueue deadLetters) {
            queue.cleanUp(owner, deadLetters);
        }
    }
}
