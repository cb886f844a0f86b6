package dev.bowline.spring.internal;

import dev.bowline.actors.Machine;
import dev.bowline.spring.BowlineProperties;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The application's machines. */
public final class Machines {
    private final Map<String, ManagedMachine> byId = new TreeMap<>();
    private final Object startLock = new Object();

    Machines(BowlineProperties properties, PropertyTree tree) {
        tree.childrenOf(MachineSettings.MACHINES).forEach((id, name) -> {
            var settings = new MachineSettings(tree, name).read();
            byId.put(
                    id,
                    new ManagedMachine(
                            id, Objects.requireNonNull(properties.machines().get(id), id), settings, startLock));
        });
    }

    public Collection<ManagedMachine> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    /** The machine with this id, or for an empty one the only machine. */
    public ManagedMachine get(String id) {
        ManagedMachine found =
                id.isEmpty() && byId.size() == 1 ? byId.values().iterator().next() : byId.get(id);
        if (found == null) {
            throw new IllegalArgumentException((id.isEmpty() ? "it must name its machine" : "there is no machine " + id)
                    + "; bowline.machines has " + byId.keySet());
        }
        return found;
    }

    /** The factory method of each machine's bean. */
    public Machine bean(String id) {
        return get(id).machine();
    }

    /** While this runs, other threads' calls wait for machines that have yet to start. */
    void starting(Runnable starts) {
        synchronized (startLock) {
            starts.run();
        }
    }
}
