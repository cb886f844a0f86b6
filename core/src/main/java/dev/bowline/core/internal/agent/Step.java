package dev.bowline.core.internal.agent;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;

/**
 * One request of a turn, from when it is due until those beside it have ended too.
 *
 * @param subject the server that lists, or the id of the tool call; empty for the model
 * @param uid empty until the request is on the log
 * @param outcome the result as the model will read it, or why there is none
 */
public record Step(Kind kind, String subject, State state, String uid, String outcome) {

    public enum Kind {
        LISTING,
        MODEL,
        APPROVAL,
        CALL
    }

    public enum State {
        DUE,
        OPEN,
        ANSWERED,
        FAILED,
        CANCELLED
    }

    static Step due(Kind kind, String subject) {
        return new Step(kind, subject, State.DUE, "", "");
    }

    Step opened(String asUid) {
        return new Step(kind, subject, State.OPEN, asUid, "");
    }

    Step ended(State how, String itsOutcome) {
        return new Step(kind, subject, how, uid, itsOutcome);
    }

    boolean isOfTool() {
        return kind == Kind.APPROVAL || kind == Kind.CALL;
    }

    boolean hasEnded() {
        return state != State.DUE && state != State.OPEN;
    }

    /** Whether its failure holds the turn up. That of a tool does not, since the model is told of it. */
    boolean stalls() {
        return !isOfTool() && hasEnded() && state != State.ANSWERED;
    }

    /** Whether the turn has a use for the answer to the request with this uid, now or after a retry. */
    boolean awaits(String request) {
        return uid.equals(request) && (state == State.OPEN || stalls());
    }

    long footprint() {
        return 48 + StateSize.of(subject) + StateSize.of(uid) + StateSize.of(outcome);
    }

    Json toJson() {
        return JsonArray.of(kind.name(), subject, state.name(), uid, outcome);
    }

    static Step fromJson(Json json) {
        Row row = new Row(json.asArray());
        return new Step(Kind.valueOf(row.text(0)), row.text(1), State.valueOf(row.text(2)), row.text(3), row.text(4));
    }
}
