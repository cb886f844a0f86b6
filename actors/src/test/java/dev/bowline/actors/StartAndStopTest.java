package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Tuple;
import dev.bowline.membrane.ActorController;
import dev.bowline.membrane.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.AllDeadLetters;
import org.apache.pekko.actor.SuppressedDeadLetter;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;

class StartAndStopTest {
    private static final int SEEDS = 20;

    @Test
    void aStageThatIsAskedForAfterItsEventIsDoneAlready() {
        SteppedSystem stepped = SteppedSystem.seeded(0);
        Machine machine = new Rig().machine(Probes.PINGS).start(stepped.system);
        assertThat(machine.started().toCompletableFuture()).isNotDone();

        stepped.runUntilIdle();
        assertThat(machine.started().toCompletableFuture()).isCompleted();
        machine.termination().toCompletableFuture().complete(Done.done());
        assertThat(machine.termination().toCompletableFuture()).isNotDone();

        stepped.await(machine.stop());
        assertThat(machine.termination().toCompletableFuture()).isCompleted();
        assertThat(machine.stop().toCompletableFuture()).isCompleted();
    }

    /** Each seed stops a machine at another point of its work, and answers its requests too late. */
    @Test
    void aStopLeavesNoDeadLettersAndTheHostKeepsItsOwn() {
        List<Object> logged = new ArrayList<>();
        SteppedSystem stepped = SteppedSystem.seeded(0);
        var classic = stepped.system.classicSystem();
        ActorRef<AllDeadLetters> listener = stepped.system.systemActorOf(
                Behaviors.receiveMessage(letter -> {
                    if (!(letter instanceof SuppressedDeadLetter)) {
                        logged.add(letter.message());
                    }
                    return Behaviors.same();
                }),
                "dead-letters",
                Props.empty());
        classic.eventStream().subscribe(Adapter.toClassic(listener), AllDeadLetters.class);

        for (int seed = 0; seed < SEEDS; seed++) {
            Rig rig = new Rig();
            stopAtWork(SteppedSystem.seeded(seed), rig, 9 * seed);
            // This one reads the open requests back from the journal.
            stopAtWork(stepped, rig, 5 * seed);
        }
        stepped.system.deadLetters().tell("the host's own");
        stepped.runUntilIdle();
        classic.stop(Adapter.toClassic(listener));

        assertThat(logged).containsExactly("the host's own");
    }

    private static void stopAtWork(SteppedSystem stepped, Rig rig, int tasks) {
        List<ActorController.Call> calls = new ArrayList<>();
        Machine machine = rig.machine(Probes.PINGS, "stop-grace = 0s")
                .controller(ActorController.of("echo", Behaviors.<ActorController.Call>receiveMessage(call -> {
                            calls.add(call);
                            return Behaviors.same();
                        }))
                        .claiming(request -> true))
                .start(stepped.system);
        machine.ref().tell(new Command.Subscribe(0, stepped.system.<Tuple>ignoreRef()));
        machine.emit(Probes.ping("a", 1));
        machine.emit(Probes.ping("b", 2));
        machine.quiescence();
        stepped.run(tasks);

        CompletionStage<Done> stopped = machine.stop();
        stepped.await(stopped);
        machine.stop();
        machine.emit(Probes.ping("late", 3));
        stepped.runUntilIdle();
        calls.forEach(call -> call.replyTo().tell(Answer.result("late")));
        stepped.runUntilIdle();
    }
}
