package dev.bowline.testkit;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.testkit.internal.CountedThreads;
import dev.bowline.testkit.internal.MemoryStorage;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;

/** What one test has: an actor system, a clock, its machines, and the requests that its probes were sent. */
final class Bench {
    /**
     * With no grace, a stop leaves requests open as a crash would. A feed polls by real time, so a deadline that waited for it
     * would not fire as the kit's clock passes.
     */
    private static final Config MACHINE_SETTINGS = ConfigFactory.parseMap(Map.of(
            "bowline.journal.url", MemoryStorage.URL, "bowline.stop-grace", "0s", "bowline.deadline-hold", "0s"));

    private final ActorTestKit actors;
    private final SteppingClock clock;
    private final Waits waits;
    private final Set<TestMachine> machines = new LinkedHashSet<>();
    private final List<ControllerProbe> probes = new CopyOnWriteArrayList<>();
    private final List<ProbedRequest> requests = new CopyOnWriteArrayList<>();

    Bench(Config settings, Instant start) {
        this.actors = ActorTestKit.create(
                "bowline-test",
                CountedThreads.settings()
                        .withFallback(MACHINE_SETTINGS)
                        .withFallback(settings)
                        .withFallback(ConfigFactory.parseResourcesAnySyntax("application-test"))
                        .withFallback(ConfigFactory.defaultReference())
                        .resolve());
        this.clock = new SteppingClock(start);
        this.waits = new Waits(actors.system(), this::situation);
    }

    Machine start(MachineBuilder builder) {
        return builder.settings(MACHINE_SETTINGS).clock(clock).start(actors.system());
    }

    /**
     * Waits until nothing more can happen before the test acts. A controller that works on threads of its own is waited
     * for until it has answered.
     */
    void awaitRest() {
        int before;
        do {
            waits.settle();
            before = tupleCount();
            machines.forEach(TestMachine::awaitOtherControllers);
        } while (tupleCount() > before);
    }

    private int tupleCount() {
        return machines.stream().mapToInt(machine -> machine.log().size()).sum();
    }

    private String situation() {
        return Stream.concat(
                        machines.stream().map(TestMachine::situation),
                        requests.stream().filter(ProbedRequest::isPending).map(ProbedRequest::situation))
                .map(part -> "\n" + part)
                .collect(Collectors.joining());
    }

    ActorTestKit actors() {
        return actors;
    }

    SteppingClock clock() {
        return clock;
    }

    Waits waits() {
        return waits;
    }

    Set<TestMachine> machines() {
        return machines;
    }

    List<ControllerProbe> probes() {
        return probes;
    }

    List<ProbedRequest> requests() {
        return requests;
    }

    void close() {
        try {
            machines.forEach(TestMachine::halt);
        } finally {
            actors.shutdownTestKit();
        }
    }
}
