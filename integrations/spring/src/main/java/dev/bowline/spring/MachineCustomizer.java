package dev.bowline.spring;

import dev.bowline.actors.MachineBuilder;

/** A bean that adds to each machine what properties cannot, such as a knot strategy or a programme that is built in Java. */
@FunctionalInterface
public interface MachineCustomizer {
    /** Called before each start, once the builder has the machine's properties, functions and listeners. */
    void customize(String machineId, MachineBuilder builder);
}
