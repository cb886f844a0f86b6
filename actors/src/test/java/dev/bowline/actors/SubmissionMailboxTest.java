package dev.bowline.actors;

import static dev.bowline.actors.Rig.fact;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Submission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestInbox;
import org.apache.pekko.dispatch.Envelope;
import org.apache.pekko.dispatch.MessageQueue;
import org.junit.jupiter.api.Test;
import scala.Option;

class SubmissionMailboxTest {
    private static final List<Emission> SMALL = List.of(fact("a", "note"));
    private static final List<Emission> LARGE = List.of(Emission.fact("a", "note", Map.of("text", "x".repeat(600))));

    private final MessageQueue queue = new SubmissionMailbox(
                    null, ConfigFactory.parseString("submissions-max = 3, bytes-max = 2000"))
            .create(Option.empty(), Option.empty());
    private final TestInbox<Reply> sender = TestInbox.create();

    private Command.Submit message(List<Emission> emissions) {
        return new Command.Submit(emissions, sender.getRef());
    }

    private static Internal.Invocation<Reply> call(List<Emission> emissions) {
        return invocation(new Operation.Append(new Submission.Emissions(emissions, null, null)));
    }

    private static <R> Internal.Invocation<R> invocation(Operation<R> operation) {
        return new Internal.Invocation<>(operation, new CompletableFuture<>());
    }

    private void send(List<? extends Command> messages) {
        messages.forEach(message -> queue.enqueue(null, new Envelope(message, null)));
    }

    private List<Object> readAll() {
        return Stream.generate(queue::dequeue)
                .takeWhile(Objects::nonNull)
                .map(Envelope::message)
                .toList();
    }

    /** Both kinds of submission are told at once, and neither is queued. */
    private void assertFull() {
        int queued = queue.numberOfMessages();
        Internal.Invocation<Reply> call = call(SMALL);

        send(List.of(message(SMALL), call));

        assertThat(sender.getAllReceived()).containsExactly(new Reply.Overloaded());
        assertThat(call.result()).isCompletedWithValue(new Reply.Overloaded());
        assertThat(queue.numberOfMessages()).isEqualTo(queued);
    }

    @Test
    void bothKindsOfSubmissionCountTowardsOneNumber() {
        List<Command> admitted = List.of(message(SMALL), call(SMALL), new Command.Cancel("a", sender.getRef()));

        send(admitted);

        assertFull();
        assertThat(readAll()).isEqualTo(admitted);
    }

    @Test
    void bothKindsOfSubmissionCountTowardsOneSize() {
        List<Command> admitted = List.of(message(LARGE), call(LARGE));

        send(admitted);

        assertFull();
        assertThat(readAll()).isEqualTo(admitted);
    }

    @Test
    void otherMessagesTakeNoRoomAndAlwaysPass() {
        List<Command> others = List.of(
                Internal.Tick.STOP,
                new Internal.Task(() -> {}),
                invocation(new Operation.ReadState("a")),
                invocation(new Operation.AppendEach(List.of(new Submission.Emissions(LARGE, null, null)))));
        List<Command> all = new ArrayList<>(others);
        all.addAll(List.of(message(SMALL), call(SMALL), call(SMALL)));
        all.addAll(others);

        send(all);

        assertFull();
        assertThat(readAll()).isEqualTo(all);
    }

    @Test
    void eachSubmissionThatIsReadMakesRoomForOneMore() {
        for (List<Emission> emissions : List.of(SMALL, LARGE, SMALL)) {
            int room = emissions.equals(SMALL) ? 3 : 2;
            send(Collections.nCopies(room, message(emissions)));
            for (Command next : List.of(call(emissions), message(emissions), call(emissions), call(emissions))) {
                assertFull();

                queue.dequeue();
                send(List.of(next));

                assertThat(queue.numberOfMessages()).isEqualTo(room);
            }
            assertThat(readAll()).hasSize(room);
            assertThat(queue.hasMessages()).isFalse();
        }
    }

    @Test
    void aMachineThatHasNotRunTurnsSendersAwayOnTheirOwnThread() {
        SteppedSystem stepped = SteppedSystem.seeded(0);
        Machine machine = new Rig().machine(Probes.PINGS).start(stepped.system);
        stepped.runUntilIdle();
        int room = ConfigFactory.defaultReference().getInt("bowline.mailbox.submissions-max");
        TestInbox<Reply> admitted = TestInbox.create();
        Collections.nCopies(room, new Command.Submit(SMALL, admitted.getRef())).forEach(machine.ref()::tell);

        machine.ref().tell(message(SMALL));

        assertThat(sender.getAllReceived()).containsExactly(new Reply.Overloaded());
        assertThat(admitted.hasMessages()).isFalse();
        stepped.kill(machine);
    }
}
