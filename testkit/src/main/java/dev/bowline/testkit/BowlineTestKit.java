package dev.bowline.testkit;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs real machines in a Pekko {@link ActorTestKit}, with journals in memory and a clock that moves only when told. Each
 * test gets an actor system of its own. Use it from the test's thread.
 *
 * <pre>
 * &#64;RegisterExtension
 * final BowlineTestKit kit = new BowlineTestKit();
 *
 * &#64;Test
 * void aPaidOrderIsShipped() {
 *     ControllerProbe ship = kit.probe("ship");
 *     TestMachine orders = kit.start(Bowline.machine("orders").programme(programme).controller(ship));
 *
 *     orders.emit("order-17", "payment.received", payment);
 *     ship.expectRequest("order-17").answer(shipment);
 *     orders.expectFact("order-17", "order.shipped");
 * }
 * </pre>
 *
 * <p>Without JUnit, {@link #close} it yourself.
 */
public final class BowlineTestKit implements AfterEachCallback, AutoCloseable {
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    private final Config settings;
    private @Nullable Bench bench;

    /** With the settings that {@link ActorTestKit} would take: {@code application-test.conf}, if there is one. */
    public BowlineTestKit() {
        this(ConfigFactory.empty());
    }

    /** With these settings over those. */
    public BowlineTestKit(Config settings) {
        this.settings = settings;
    }

    /** A controller that holds the requests for {@code function: name} or {@code via: name} until the test answers them. */
    public ControllerProbe probe(String name) {
        return probe(name, request -> request.function().or(request::via).equals(Optional.of(name)));
    }

    /** A probe for these requests, such as {@link Request#isForDefaultModel}. */
    public ControllerProbe probe(String name, Predicate<Request> claims) {
        return new ControllerProbe(name, claims, this::bench);
    }

    /**
     * Starts a machine and waits for it to recover. The builder is given the kit's journal and clock.
     *
     * @throws AssertionError if it cannot start, with the {@code MachineException} as the cause
     */
    public TestMachine start(MachineBuilder builder) {
        TestMachine machine = prepare(builder, Supplier::get);
        machine.restart();
        return machine;
    }

    /**
     * For a framework that keeps a machine from test to test: one that {@link TestMachine#restart} starts, on an empty log if the
     * kit has been closed since. {@code aroundStart} is given each start to run, and so learns each new {@link Machine}.
     */
    public TestMachine prepare(MachineBuilder builder, Function<Supplier<Machine>, Machine> aroundStart) {
        return new TestMachine(this::bench, builder, aroundStart);
    }

    /** Moves the clock, one alarm at a time, so that deadlines, timeouts and retries happen in their order. */
    public void advance(Duration span) {
        bench().clock().advance(span, bench().waits()::settle);
    }

    /** The clock of all the kit's machines. It starts at 2000-01-01T00:00:00Z. */
    public AlarmClock clock() {
        return bench().clock();
    }

    /** For your own actors and probes. Any machine that is started in its system has its journal in memory. */
    public ActorTestKit actorTestKit() {
        return bench().actors();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    /** Stops the machines and the actor system. The next use of the kit starts afresh. */
    @Override
    public void close() {
        Bench ended = bench;
        bench = null;
        if (ended != null) {
            ended.close();
        }
    }

    private Bench bench() {
        if (bench == null) {
            bench = new Bench(settings, START);
        }
        return bench;
    }
}
