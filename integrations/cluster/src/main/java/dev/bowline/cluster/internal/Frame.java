package dev.bowline.cluster.internal;

import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.util.ByteString;

/**
 * The only message that crosses nodes: one piece of a JSON object, small enough for Pekko's frames.
 *
 * @param partition the one that is called or answers; {@link #STATUS} for a {@link NodeStatus}
 * @param message drawn anew for each sending, so that the pieces of two never mix
 * @param replyTo the receiver on the node that made the call
 */
record Frame(int partition, UUID message, int index, int count, ByteString bytes, ActorRef<Frame> replyTo)
        implements PartitionActor.Command {
    static final int STATUS = -1;

    /** For Pekko's envelope, the actor paths and the other fields. */
    private static final int OVERHEAD_BYTES = 8192;

    static int bytesMax(ActorSystem<?> system) {
        return Math.toIntExact(system.settings().config().getBytes("pekko.remote.artery.advanced.maximum-frame-size"))
                - OVERHEAD_BYTES;
    }

    static List<Frame> split(int partition, JsonObject content, int bytesMax, ActorRef<Frame> replyTo) {
        ByteString whole = ByteString.fromString(content.toString());
        UUID message = UUID.randomUUID();
        int count = (whole.size() + bytesMax - 1) / bytesMax;
        return IntStream.range(0, count)
                .mapToObj(i -> new Frame(
                        partition, message, i, count, whole.drop(i * bytesMax).take(bytesMax), replyTo))
                .toList();
    }
}
