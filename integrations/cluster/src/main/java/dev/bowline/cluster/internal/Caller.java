package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One node's calls to the partitions of a machine. Each is sent until it is answered, or given up. Thread-safe. */
final class Caller {
    /** Far above real use: submissions go in batches, and only waits for quiescence or a reading come one by one. */
    private static final int PENDING_MAX = 65_536;

    private static final class Pending {
        final int partition;
        final JsonObject message;

        /** Whether doing it twice does no harm, and whether it is waited for however long the partition is away. */
        final boolean repeatable;

        final boolean patient;
        final CompletableFuture<Json> value = new CompletableFuture<>();
        String trouble = "it has not answered";
        /** Ticks since it was sent, and since the partition last said that it has it. */
        int age;

        int silence;

        Pending(int partition, JsonObject message, boolean repeatable, boolean patient) {
            this.partition = partition;
            this.message = message;
            this.repeatable = repeatable;
            this.patient = patient;
        }
    }

    private final List<String> logIds;
    private final long silenceMax;
    private final BiConsumer<Integer, JsonObject> send;
    private final Executor completions;
    private final String prefix = UUID.randomUUID() + "/";
    private final Map<String, Pending> pending = new LinkedHashMap<>();
    private final Assembler assembler = new Assembler();
    private long calls;
    private @Nullable MachineException ended;

    /** {@link #tick} must be called every {@code resend-after}. Stages complete on {@code completions}. */
    Caller(List<String> logIds, ClusterSettings settings, BiConsumer<Integer, JsonObject> send, Executor completions) {
        this.logIds = logIds;
        this.silenceMax = settings.giveUpAfter().dividedBy(settings.resendAfter());
        this.send = send;
        this.completions = completions;
    }

    /** The operation's result. It fails with a {@link MachineException}, or if it is at fault an {@link IllegalArgumentException}. */
    <R> CompletionStage<R> call(int partition, Operation<R> operation, boolean patient) {
        return send(partition, Wire.write(operation), !(operation instanceof Operation.Write), patient)
                .thenApply(value -> Wire.result(operation, value));
    }

    private synchronized CompletionStage<Json> send(
            int partition, JsonObject operation, boolean repeatable, boolean patient) {
        if (ended != null) {
            return CompletableFuture.failedStage(ended);
        } else if (pending.size() >= PENDING_MAX) {
            return CompletableFuture.failedStage(new MachineException(
                    MachineException.Problem.DEFECT, PENDING_MAX + " calls are waiting already", null));
        }
        String id = prefix + ++calls;
        Pending made = new Pending(partition, operation.with("call", id), repeatable, patient);
        pending.put(id, made);
        send.accept(partition, made.message);
        return made.value;
    }

    synchronized void receive(Frame frame) {
        assembler.add(frame).ifPresent(message -> hear(message.path("call").asString(), Verdict.fromJson(message)));
    }

    private void hear(String id, Verdict verdict) {
        Pending call = pending.get(id);
        if (call == null) {
            return;
        } else if (verdict instanceof Verdict.Done done) {
            pending.remove(id);
            completions.execute(() -> call.value.complete(done.value()));
        } else if (verdict instanceof Verdict.Invalid invalid) {
            fail(id, new IllegalArgumentException(invalid.reason()));
        } else if (verdict instanceof Verdict.Failed failed) {
            call.trouble = failed.reason();
            if (!failed.mayPass() || !call.repeatable) {
                fail(id, new MachineException(failed.problem(), failed.reason(), null));
            }
        } else {
            call.silence = 0;
        }
    }

    /** Sends again what has gone a whole interval with no answer, and wakes every partition. */
    synchronized void tick() {
        assembler.sweep();
        new LinkedHashMap<>(pending).forEach((id, call) -> {
            if (++call.silence > silenceMax && !call.patient) {
                fail(
                        id,
                        new MachineException(
                                MachineException.Problem.FAILED,
                                "the partition " + logIds.get(call.partition)
                                        + " is away (bowline.cluster.give-up-after): " + call.trouble,
                                null));
            } else if (++call.age > 1 && call.repeatable) {
                send.accept(call.partition, call.message);
            }
        });
        for (int partition = 0; partition < logIds.size() && ended == null; partition++) {
            send.accept(partition, Wire.write(new Operation.ReadHead()).with("call", prefix));
        }
    }

    /** Fails every call, now and from now on. */
    synchronized void end(MachineException cause) {
        ended = cause;
        List.copyOf(pending.keySet()).forEach(id -> fail(id, cause));
    }

    private void fail(String id, RuntimeException cause) {
        Pending call = requireNonNull(pending.remove(id));
        completions.execute(() -> call.value.completeExceptionally(cause));
    }
}
