package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Messages;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.HeapShare;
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

    /** The heap that a caller's submission or intervention takes; negative for any other message. */
    private static long footprintOf(Object message) {
        Operation.Write write = writeIn(message);
        return write == null ? -1 : write.footprint();
    }

    private static Operation.@Nullable Write writeIn(Object message) {
        if (message instanceof Internal.Invocation<?> asked) {
            return asked.operation() instanceof Operation.Write write ? write : null;
        }
        Messages.Written written = message instanceof Command command ? Messages.writeOf(command) : null;
        return written == null ? null : written.operation();
    }

    private final class Counted implements MessageQueue {
        private final NodeMessageQueue queue = new NodeMessageQueue();
        private final AtomicInteger submissions = new AtomicInteger();
        private final AtomicLong bytes = new AtomicLong();

        @Override
        public void enqueue(ActorRef receiver, Envelope envelope) {
            boolean full = submissions.get() >= submissionsMax || bytes.get() >= bytesMax;
            if (full && writeIn(envelope.message()) != null) {
                if (envelope.message() instanceof Internal.Invocation<?> asked) {
                    asked.complete(new Reply.Overloaded());
                } else {
                    requireNonNull(Messages.writeOf((Command) envelope.message()))
                            .replyTo()
                            .tell(new Reply.Overloaded());
                }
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
