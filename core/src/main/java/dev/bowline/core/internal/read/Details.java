package dev.bowline.core.internal.read;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.internal.log.FailureLedger;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Bind;
import dev.bowline.core.internal.processor.KnotCell;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a clew, barrier, request or failure has and lacks. */
final class Details {
    /** A detail whose state has been copied. It is given which requests are unclaimed. */
    interface Pending extends Function<LongPredicate, Waiting.Detail> {}

    private final Processor processor;

    private final Ledger ledger;

    Details(Processor processor, Ledger ledger) {
        this.ledger = ledger;
        this.processor = processor;
    }

    Pending of(Wait<?> wait) {
        if (wait.value() instanceof OpenRequest request) {
            boolean isQueued = ledger.isQueued(request);
            return unclaimed -> unanswered(request, isQueued, unclaimed);
        } else if (wait.value() instanceof FailureLedger.Failed failed) {
            return unclaimed -> failed.failure().asUnhandled();
        }
        ActiveDefinition holder = processor.topologies().named(wait.owner(), wait.key()).stream()
                .filter(active -> wait.equals(active.heldOn(wait.key())))
                .findFirst()
                .orElseThrow();
        if (holder instanceof KnotCell<?> cell) {
            Supplier<Progress> progress = cell.clews.progressOn(wait.key());
            return unclaimed -> clew(wait, progress.get());
        }
        Reading.Barrier barrier = barrier((Bind) holder, wait.key(), (JsonObject) wait.value());
        return unclaimed -> barrier;
    }

    private static Reading.Unanswered unanswered(OpenRequest request, boolean isQueued, LongPredicate unclaimed) {
        Reading.Status status = unclaimed.test(request.offset()) ? Reading.Status.UNCLAIMED : Reading.Status.OPEN;
        return new Reading.Unanswered(
                request.key(),
                request.uid(),
                request.offset(),
                request.work().answerer(),
                request.attempt(),
                isQueued
                        ? Reading.Status.QUEUED
                        : request.work().awaitsCaller() ? Reading.Status.AWAITS_CALLER : status);
    }

    private static Reading.Clew clew(Wait<?> wait, Progress progress) {
        return new Reading.Clew(
                wait.owner().id(),
                wait.key(),
                progress.filled(),
                progress.lacking(),
                progress.waitsFor(),
                progress.stalled());
    }

    private Reading.Barrier barrier(Bind bind, @Nullable String key, JsonObject scope) {
        List<Reading.Awaited> awaits = bind.demands().stream()
                .filter(demand -> !scope.has(demand.name()))
                .map(demand -> new Reading.Awaited(demand.name(), demand.knot(), lackedBy(demand.knot(), key)))
                .toList();
        return new Reading.Barrier(bind.id().id(), key, scope.names(), awaits);
    }

    private List<String> lackedBy(String knotId, @Nullable String key) {
        return processor.topologies().named(DefinitionId.knot(knotId), key).stream()
                .limit(1)
                .flatMap(active -> active instanceof KnotCell<?> cell
                        ? cell.clews.progressOn(key).get().lacking().stream()
                        : Stream.empty())
                .map(Reading.Slot::factType)
                .distinct()
                .toList();
    }

    static <T> List<T> ofType(Class<T> type, List<Waiting.Detail> details) {
        return details.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
