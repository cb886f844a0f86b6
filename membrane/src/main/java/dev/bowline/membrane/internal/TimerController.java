package dev.bowline.membrane.internal;

import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Timer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Fires deadlines. A running timer does not hold up quiescence, but one that is due does until its fact is durable. */
final class TimerController {
    private final DeadlineQueue<CorrelationId, Timer> running;
    private final Set<CorrelationId> firing = new HashSet<>();
    private final Consumer<List<Submission>> inbox;
    private final Outstanding outstanding;

    TimerController(Wiring wiring, Outstanding outstanding, Runnable ring) {
        this.running = new DeadlineQueue<>(wiring.clock(), ring);
        this.inbox = wiring.inbox();
        this.outstanding = outstanding;
    }

    void set(Timer timer) {
        running.put(timer.id(), timer.due(), timer);
    }

    void end(CorrelationId id) {
        running.remove(id);
        if (firing.remove(id)) {
            outstanding.remove(id.key());
        }
    }

    void fireDue() {
        for (Timer timer : running.takeDue()) {
            firing.add(timer.id());
            outstanding.add(timer.id().key());
            inbox.accept(List.of(new Submission.Firing(timer)));
        }
    }

    void stop() {
        running.silence();
    }
}
