package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** Does a call on the partition's own machine. */
final class CallHandler {
    private CallHandler() {}

    static CompletionStage<Json> serve(Call call, LogWriter log) {
        Json argument = call.argument();
        return switch (call.operation()) {
            case READY -> log.started().thenApply(done -> JsonNull.NULL);
            case SUBMIT -> log.submitEach(Wire.list(argument, Wire::submission)).thenApply(CallHandler::settled);
            case CUT -> log.cut(argument.asBoolean()).thenApply(Wire::write);
            case HEAD_AFTER ->
                log.headAfter(argument.asLong())
                        .thenApply(head -> Wire.write(
                                new OneLog.Cut(head.orElseThrow(() -> passing("the partition is moving")), Set.of())));
            case QUIESCENCE ->
                (argument.isNull() ? log.quiescence() : log.quiescence(argument.asString()))
                        .thenApply(done -> JsonNull.NULL);
            case BOOKMARKS ->
                log.bookmarks().thenApply(marks -> Wire.list(marks.values(), (Bookmark mark) -> Wire.write(mark)));
            case RESPOND, CANCEL, RETRY ->
                replyOf(intervene(call.operation(), Wire.row(argument), log))
                        .thenApply(reply -> Wire.write(
                                reply instanceof Reply.Refused refused && refused.machineEnded()
                                        ? new Reply.Overloaded()
                                        : reply));
        };
    }

    /** A batch that a failed write or a handover has cut short is sent again whole; its ids make that safe. */
    private static Json settled(List<Reply> replies) {
        for (Reply reply : replies) {
            if (reply instanceof Reply.Unknown unknown) {
                throw passing(unknown.reason());
            } else if (reply instanceof Reply.Refused refused && refused.machineEnded()) {
                throw passing(refused.reason());
            }
        }
        return Wire.list(replies, (Reply reply) -> Wire.write(reply));
    }

    private static CompletionStage<Receipt> intervene(Call.Operation operation, Row argument, LogWriter log) {
        String key = argument.textOrNull(0);
        return switch (operation) {
            case RESPOND -> log.respond(key, argument.text(1), argument.get(2));
            case RETRY -> log.retry(key, argument.text(1));
            default -> log.cancel(key);
        };
    }

    /** What became of a submission, receipt or not. */
    static CompletionStage<Reply> replyOf(CompletionStage<Receipt> submitted) {
        return submitted.handle((receipt, thrown) -> {
            if (thrown == null) {
                return receipt;
            }
            return Failures.rootOf(thrown) instanceof SubmissionException failure
                    ? failure.reply()
                    : new Reply.Unknown(Verdict.of(thrown).reason());
        });
    }

    private static MachineException passing(String reason) {
        return new MachineException(MachineException.Problem.FAILED, reason, null);
    }
}
