package dev.bowline.actors;

import dev.bowline.core.internal.step.MachineState;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The shell around a {@link MachineState}, which holds every knot and bind, and the ledger of open work. */
final class ProcessorActor {
    /** Asks for one commit from the front of this group, which starts at this offset. */
    record Wind(List<MachineState.Stamped> group, long firstOffset, ActorRef<LogActor.Command> replyTo)
            implements DeadLetterSuppression {}

    private ProcessorActor() {}

    /** While the log is writing it can hand over no group, so the processor uses that time to encode its own commit. */
    static Behavior<Wind> create(
            MachineState state, Supplier<MachineState.Writer> writer, BooleanSupplier logIsWriting) {
        return Behaviors.receiveMessage(wind -> {
            if (wind.firstOffset() != state.log().nextOffset()) {
                throw new IllegalStateException("the log gives offset " + wind.firstOffset()
                        + " to a state that ends at " + state.log().nextOffset());
            }
            LogActor.Wound wound = new LogActor.Wound(state.step(wind.group(), writer.get()));
            wind.replyTo().tell(wound);
            if (logIsWriting.getAsBoolean()) {
                wound.event().ifPresent(CommitEvent::encode);
            }
            return Behaviors.same();
        });
    }
}
