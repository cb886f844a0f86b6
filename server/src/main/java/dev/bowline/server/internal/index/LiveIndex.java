package dev.bowline.server.internal.index;

import dev.bowline.actors.Machine;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.SharedKillSwitch;
import org.apache.pekko.stream.javadsl.Sink;
import org.jspecify.annotations.Nullable;

/**
 * A {@link LogIndex} that follows a machine. It starts at the first question, so a server that nobody watches does not
 * pay for it. The index is confined to one thread, on which questions take turns with batches of tuples. Thread-safe.
 */
public final class LiveIndex implements AutoCloseable {
    private static final int BATCH = 2048;
    private static final Duration PAUSE = Duration.ofMillis(40);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Machine machine;
    private final ActorSystem<?> system;
    private final LogIndex index;
    private final ExecutorService thread;
    private final SharedKillSwitch reading = KillSwitches.shared("index");
    private final AtomicBoolean started = new AtomicBoolean();
    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private final AtomicLong version = new AtomicLong();
    private final AtomicBoolean probing = new AtomicBoolean();
    private volatile @Nullable String defect;
    private volatile boolean caughtUp;
    private volatile @Nullable String problem;

    public LiveIndex(Machine machine, LogIndex index, ActorSystem<?> system) {
        this.machine = machine;
        this.system = system;
        this.index = index;
        this.thread = Executors.newSingleThreadExecutor(task -> {
            Thread daemon = new Thread(task, "bowline-index-" + machine.id());
            daemon.setDaemon(true);
            return daemon;
        });
    }

    public <T> CompletionStage<T> ask(Function<LogIndex, T> question) {
        start();
        return CompletableFuture.supplyAsync(() -> question.apply(index), thread);
    }

    /** Says how far the index has come, once its version is another than this or the wait is over. */
    public CompletionStage<JsonObject> progress(long knownVersion, Duration wait) {
        start();
        CompletableFuture<Done> changed = new CompletableFuture<>();
        Runnable watcher = () -> changed.complete(Done.done());
        watchers.add(watcher);
        if (version.get() != knownVersion) {
            changed.complete(Done.done());
        }
        return changed.completeOnTimeout(Done.done(), wait.toMillis(), TimeUnit.MILLISECONDS)
                .thenCompose(done -> {
                    watchers.remove(watcher);
                    return ask(unused -> JsonObject.builder()
                            .put("version", version.get())
                            .put("tuples", index.size())
                            .put("caughtUp", caughtUp)
                            .putIfPresent("problem", problem)
                            .putIfPresent("defect", defect)
                            .build());
                });
    }

    private void start() {
        if (!started.getAndSet(true)) {
            catchUp();
        }
    }

    /** A history ends with a wave, which a live stream cannot promise of any tuple. So the stream only says when to read. */
    private void catchUp() {
        ask(LogIndex::size)
                .thenCompose(from -> machine.history(from)
                        .via(reading.flow())
                        .grouped(BATCH)
                        .mapAsync(2, batch -> change(() -> batch.forEach(index::accept)))
                        .run(system))
                .thenCompose(done -> change(() -> {
                    index.settle();
                    caughtUp = true;
                    problem = null;
                    probe();
                }))
                .thenCompose(size -> machine.tuples(size).via(reading.flow()).runWith(Sink.head(), system))
                .whenComplete((next, failure) -> {
                    if (thread.isShutdown()) {
                        return;
                    } else if (failure != null) {
                        problem = describe(failure);
                        announce();
                    }
                    system.scheduler()
                            .scheduleOnce(failure == null ? PAUSE : RETRY, this::catchUp, system.executionContext());
                });
    }

    /** A broken controller or a missing credential is not on the log. It is told to whoever awaits quiescence. */
    private void probe() {
        if (!probing.getAndSet(true)) {
            machine.quiescence().whenComplete((done, failure) -> {
                String found = failure == null ? null : describe(failure);
                if (!Objects.equals(found, defect)) {
                    defect = found;
                    announce();
                }
                probing.set(false);
            });
        }
    }

    private static String describe(Throwable failure) {
        return Reasons.of(String.valueOf(Stages.causeOf(failure).getMessage()));
    }

    private CompletionStage<Long> change(Runnable change) {
        return ask(unused -> {
            change.run();
            announce();
            return index.size();
        });
    }

    private void announce() {
        version.incrementAndGet();
        watchers.forEach(Runnable::run);
    }

    @Override
    public void close() {
        reading.abort(new CancellationException("the server is stopping"));
        announce();
        thread.shutdown();
    }
}
