package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.Outages;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;

/** Carries out another node's operation on the partition's own machine. */
final class CallHandler {
    private static final long ANSWER_BYTES_MAX = 64 << 20;

    private CallHandler() {}

    static CompletionStage<Json> serve(JsonObject operation, LogWriter log) {
        try {
            return serve(Wire.operation(operation), log);
        } catch (IllegalArgumentException e) {
            return CompletableFuture.failedStage(e);
        }
    }

    private static CompletionStage<Json> serve(Operation<?> operation, LogWriter log) {
        CompletionStage<?> asked = operation instanceof Operation.TrimLog trim
                ? log.ask(trim).exceptionally(CallHandler::failTrim)
                : log.ask(operation);
        return asked.thenApply(result -> {
            if (operation instanceof Operation.AwaitHeadAfter follow
                    && ((Head) result).sequence() <= follow.sequence()) {
                throw passing("the partition is moving");
            } else if (operation instanceof Operation.Deliver && result.equals(0)) {
                throw passing("it has no room for forwarded facts, or could not write them");
            } else if (operation instanceof Operation.WriteBatch) {
                ((List<?>) result).forEach(CallHandler::requireSettled);
            }
            return bounded(Wire.writeResult(result));
        });
    }

    /** A fault of the trim's own, such as a missing grant, would only come again if the call were resent. */
    private static Trim failTrim(Throwable thrown) {
        Throwable problem = Stages.causeOf(thrown);
        if ((problem instanceof IllegalStateException || problem instanceof UncheckedIOException)
                && !Outages.isOutage(problem)) {
            throw new MachineException(MachineException.Problem.DEFECT, Failures.describe(problem), null);
        }
        throw new CompletionException(problem);
    }

    static Json bounded(Json answer) {
        if (answer.weight() > ANSWER_BYTES_MAX) {
            throw new MachineException(
                    MachineException.Problem.DEFECT,
                    "the answer has about " + answer.weight() + " bytes, and " + ANSWER_BYTES_MAX
                            + " at most may cross the cluster; ask about one key, or for a page of what is waiting",
                    null);
        }
        return answer;
    }

    /** A batch that a failed write or a handover has cut short is sent again whole; its ids make that safe. */
    private static void requireSettled(Object reply) {
        if (reply instanceof Reply.Unknown unknown) {
            throw passing(unknown.reason());
        } else if (reply instanceof Reply.Refused refused && refused.machineEnded()) {
            throw passing(refused.reason());
        }
    }

    private static MachineException passing(String reason) {
        return new MachineException(MachineException.Problem.FAILED, reason, null);
    }
}
