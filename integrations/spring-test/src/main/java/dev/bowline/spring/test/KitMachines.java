package dev.bowline.spring.test;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.spring.internal.Builders;
import dev.bowline.spring.internal.Companion;
import dev.bowline.spring.internal.MachineLifecycle;
import dev.bowline.spring.internal.Machines;
import dev.bowline.spring.internal.ManagedMachine;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.util.function.SingletonSupplier;

/** Runs the application's machines in the test kit. Each start of this bean is on empty logs. */
@DependsOnDatabaseInitialization
final class KitMachines extends MachineLifecycle {
    /** What a journal in memory cannot do. */
    private static final Config IN_MEMORY = ConfigFactory.parseString("""
            bowline.clustered = off
            bowline.journal { when-locked = refuse, keep = off, plugin = "", snapshot-plugin = "", query-plugin = "" }
            """);

    private final BowlineTestKit kit;
    private final Supplier<Map<ManagedMachine, MachineBuilder>> builders;
    private final ObjectProvider<Companion> companions;
    private final Map<String, TestMachine> byId = new HashMap<>();
    private final List<Companion> running = new ArrayList<>();

    KitMachines(BowlineTestKit kit, Machines machines, Builders builders, ObjectProvider<Companion> companions) {
        this.kit = kit;
        this.builders = SingletonSupplier.of(builders::offline)::obtain;
        this.companions = companions;
        for (ManagedMachine machine : machines.all()) {
            byId.put(machine.id(), kit.prepare(Bowline.machine(machine.id()), start -> replace(machine, start)));
        }
    }

    /** The factory method of each machine's bean. */
    TestMachine bean(String id) {
        return requireNonNull(byId.get(id), id);
    }

    private Machine replace(ManagedMachine machine, Supplier<Machine> start) {
        running.forEach(Companion::stop);
        Machine started = machine.start(start);
        running.forEach(Companion::start);
        return started;
    }

    @Override
    protected void startMachines() {
        builders.get().forEach((machine, builder) -> bean(machine.id()).restart(builder.settings(IN_MEMORY)));
        companions.orderedStream().filter(Companion::runsInTests).forEach(companion -> {
            running.add(companion);
            companion.reset();
            companion.start();
        });
    }

    @Override
    protected void stopMachines() {
        List<Companion> stopping = List.copyOf(running);
        running.clear();
        try (kit) {
            stopping.forEach(Companion::stop);
        }
        stopping.forEach(Companion::reset);
    }
}
