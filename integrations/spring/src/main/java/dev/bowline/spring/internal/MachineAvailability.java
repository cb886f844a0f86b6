package dev.bowline.spring.internal;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;

/**
 * Boot's record of readiness and liveness, which its probes read. The machines can only make either worse than the application
 * has said. The rules are those of the server's {@code /health/ready} and {@code /health/live}.
 */
final class MachineAvailability extends ApplicationAvailabilityBean {
    private final Machines machines;

    MachineAvailability(Machines machines) {
        this.machines = machines;
    }

    @Override
    public <S extends AvailabilityState> @Nullable AvailabilityChangeEvent<S> getLastChangeEvent(Class<S> type) {
        if (type == ReadinessState.class && !machines.all().stream().allMatch(MachineAvailability::isReady)) {
            return new AvailabilityChangeEvent<>(this, type.cast(ReadinessState.REFUSING_TRAFFIC));
        } else if (type == LivenessState.class
                && machines.all().stream()
                        .flatMap(managed -> managed.current().stream())
                        .anyMatch(MachineAvailability::hasEnded)) {
            return new AvailabilityChangeEvent<>(this, type.cast(LivenessState.BROKEN));
        }
        return super.getLastChangeEvent(type);
    }

    /** A node of a cluster also takes facts for partitions that are away. */
    private static boolean isReady(ManagedMachine managed) {
        return managed.current()
                .filter(machine -> managed.settings().getBoolean("bowline.clustered")
                        ? machine.started().toCompletableFuture().isDone() && !hasEnded(machine)
                        : MachineHealth.worstOf(machine).status() == Health.Status.READY)
                .isPresent();
    }

    private static boolean hasEnded(Machine machine) {
        return machine.termination().toCompletableFuture().isDone();
    }
}
