package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's calls to the partitions of a machine. It asks after each until that is answered or given up, and sends it again
 * if the partition lacks it. Thread-safe.
 */
final class Caller {
    /** Far above real use: submissions go in batches, and only waits for quiescence or a reading come one by one. */
    private static final int PENDING_MAX = 65_536;

    /** For how long a call is kept up. */
    enum Persistence {
        /** For one or two times {@code resend-after}, and only while nothing fails. */
        BRIEF,
        /** Until its partition has given no sign of life for {@code give-up-after}. */
        BOUNDED,
        /** However long its partition is away, unless that needs an operator to bring it back. */
        PATIENT,
        /** Until it is answered or cancelled. */
        ENDLESS
    }

    private static final class Pending {
        final int partition;
        final JsonObject operation;
        final Persistence persistence;
        final CompletableFuture<Json> value = new CompletableFuture<>();
        String trouble = "it has not answered";
        long number;
        String life = "";

        /** Ticks since it was last sent, and since the partition last said that it has it. */
        int age;

        int silence;

        Pending(int partition, JsonObject operation, Persistence persistence) {
            this.partition = partition;
            this.operation = operation;
            this.persistence = persistence;
        }
    }

    private final String node;
    private final List<String> logIds;
    private final long silenceMax;
    private final BiConsumer<Integer, JsonObject> send;
    private final Executor completions;
    private final Map<Long, Pending> pending = new LinkedHashMap<>();

    /** The {@linkplain Call#life life} that each partition was last known to have. */
    private final List<String> lives;

    private long calls;
    private @Nullable MachineException ended;

    /** {@link #tick} must be called every {@code resend-after}. Stages complete on {@code completions}. */
    Caller(
            String node,
            List<String> logIds,
            ClusterSettings settings,
            BiConsumer<Integer, JsonObject> send,
            Executor completions) {
        this.node = node;
        this.logIds = logIds;
        this.silenceMax = settings.giveUpAfter().dividedBy(settings.resendAfter());
        this.send = send;
        this.completions = completions;
        this.lives = new ArrayList<>(Collections.nCopies(logIds.size(), ""));
    }

    /**
     * The operation's result. It fails with a {@link MachineException}, or if it is at fault an {@link IllegalArgumentException}.
     * Cancel it to give the call up.
     */
    <R> CompletableFuture<R> call(int partition, Operation<R> operation, Persistence persistence) {
        Pending made = new Pending(partition, Wire.write(operation), persistence);
        CompletableFuture<R> result = made.value.thenApply(value -> Wire.result(operation, value));
        CompletionStage<R> unused = result.whenComplete((value, problem) -> forget(made));
        // These are bounded by the number of partitions, and the rest would never end without them.
        begin(
                made,
                operation instanceof Operation.WriteBatch
                        || operation instanceof Operation.Deliver
                        || operation instanceof Operation.AwaitHeadAfter);
        return result;
    }

    private synchronized void forget(Pending call) {
        pending.remove(call.number);
    }

    private synchronized void begin(Pending call, boolean alwaysHasRoom) {
        if (ended != null) {
            fail(call, ended);
        } else if (pending.size() >= PENDING_MAX && !alwaysHasRoom) {
            fail(
                    call,
                    new MachineException(
                            MachineException.Problem.DEFECT, PENDING_MAX + " calls are waiting already", null));
        } else {
            send(call);
        }
    }

    /** To another life it goes under another number, so that a late answer from the last one is not taken for this one's. */
    private void send(Pending call) {
        if (call.number == 0 || !call.life.equals(lives.get(call.partition))) {
            pending.remove(call.number);
            call.number = ++calls;
            call.life = lives.get(call.partition);
            pending.put(call.number, call);
        }
        call.age = 0;
        send.accept(call.partition, new Call(node, call.number, call.life, call.operation).toJson());
    }

    synchronized void hear(int partition, long number, Verdict verdict) {
        if (verdict instanceof Verdict.Lacking lacking) {
            lives.set(partition, lacking.life());
        }
        Pending call = pending.get(number);
        if (call == null) {
            return;
        } else if (verdict instanceof Verdict.Done done) {
            pending.remove(number);
            completions.execute(() -> call.value.complete(done.value()));
        } else if (verdict instanceof Verdict.Invalid invalid) {
            fail(call, new IllegalArgumentException(invalid.reason()));
        } else if (verdict instanceof Verdict.Failed failed) {
            call.trouble = failed.reason();
            if (call.persistence == Persistence.BRIEF
                    || (!failed.mayPass() && call.persistence != Persistence.ENDLESS)) {
                fail(call, new MachineException(failed.problem(), failed.reason(), null));
            }
        } else if (verdict instanceof Verdict.Working) {
            call.silence = 0;
        } else if (call.age > 0 || !call.life.equals(lives.get(partition))) {
            send(call);
        }
    }

    /** Asks after what has gone a whole interval with no answer, and wakes every partition. */
    synchronized void tick() {
        for (Pending call : List.copyOf(pending.values())) {
            call.age++;
            call.silence++;
            if (call.persistence == Persistence.BRIEF && call.silence > 1) {
                giveUp(call, "");
            } else if (call.persistence == Persistence.BOUNDED && call.silence > silenceMax) {
                giveUp(call, " (bowline.cluster.give-up-after)");
            } else if (call.age > 1) {
                send.accept(call.partition, new Call(node, call.number, call.life, null).toJson());
            }
        }
        for (int partition = 0; partition < logIds.size() && ended == null; partition++) {
            send.accept(partition, new Call(node, 0, "", null).toJson());
        }
    }

    /** Sends every call again now, since none could be delivered so far. */
    synchronized void sendAll() {
        List.copyOf(pending.values()).forEach(this::send);
    }

    private void giveUp(Pending call, String setting) {
        String reason = "the partition " + logIds.get(call.partition) + " is away" + setting + ": " + call.trouble;
        fail(call, new MachineException(MachineException.Problem.FAILED, reason, null));
    }

    /** Fails every call, now and from now on. */
    synchronized void end(MachineException cause) {
        ended = cause;
        List.copyOf(pending.values()).forEach(call -> fail(call, cause));
    }

    private void fail(Pending call, RuntimeException cause) {
        pending.remove(call.number);
        completions.execute(() -> call.value.completeExceptionally(cause));
    }
}
