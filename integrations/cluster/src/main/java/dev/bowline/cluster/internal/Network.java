package dev.bowline.cluster.internal;

import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;

/** How one node of a machine reaches the others, and its partitions. Any message may be lost or repeated. Thread-safe. */
interface Network {
    /** This node's name, which no other node ever has. */
    String self();

    /** Makes the actor that gets what is sent to this node. Once that has stopped, the node does not run the machine. */
    ActorRef<Frame> listen(Behavior<Frame> receiver);

    /** The members of the cluster that have not been downed, with this one; none until this one has joined. */
    Set<String> members();

    /** Whether a member has stopped answering. */
    boolean isUnreachable(String member);

    /** Whether a member runs the machine. It fails if no answer comes. */
    CompletionStage<Boolean> runsMachine(String member);

    void toNode(String member, Frame frame);

    /** It is dropped until this node has offered to {@link #host}. */
    void toPartition(Frame frame);

    /** From now on, partitions may be placed on this node. */
    void host(IntFunction<Behavior<PartitionActor.Command>> partitions);

    /** Hands this node's partitions to the others, and stops its receiver. */
    CompletionStage<?> leave();
}
