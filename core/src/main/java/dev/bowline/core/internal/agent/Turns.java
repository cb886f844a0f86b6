package dev.bowline.core.internal.agent;

import dev.bowline.core.Cause;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.agent.Step.Kind;
import dev.bowline.core.internal.agent.Step.State;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a conversation moves. A turn lists the MCP servers' tools, then calls the model and the tools that it asks for, until it asks
 * for none. This class says which {@linkplain Step steps} are due, and {@link StepRequests} puts them on the log.
 */
public final class Turns {

    /** What the messages that wait for a turn may weigh. */
    private static final long WAITING_BYTES_MAX = 1 << 20;

    private static final List<Step> ASK_MODEL = List.of(Step.due(Kind.MODEL, ""));

    private final Agent agent;

    public Turns(Agent agent) {
        this.agent = agent;
    }

    /** Takes a user's messages. They start a turn, unless one is under way. */
    public Conversation said(Conversation conversation, List<String> texts, Consumer<String> failures) {
        Trail waiting = conversation.waiting();
        for (String text : texts) {
            waiting = waiting.plus(Messages.user(text));
        }
        if (waiting.weight() > WAITING_BYTES_MAX) {
            failures.accept("the message is left out, since one turn takes at most " + (WAITING_BYTES_MAX >> 20)
                    + " MiB of messages");
            return conversation;
        }
        // A load may have lowered keep.
        Conversation kept = conversation.isBetweenTurns() ? conversation.keeping(agent.keep()) : conversation;
        return advance(kept.withWaiting(waiting));
    }

    /** Takes what became of a request; null if the turn does not await it. */
    public @Nullable Conversation heard(
            Conversation conversation, Fact news, Consumer<String> notes, Consumer<String> failures) {
        JsonObject data = news.data();
        Turn turn = conversation.turn();
        Step step = turn.awaiting(Agent.textOf(data, "uid")).orElse(null);
        if (step == null) {
            return null;
        }
        return advance(
                switch (news.type()) {
                    case FactTypes.RETRY -> conversation.with(turn.replacing(step, step.opened(step.uid())));
                    case FactTypes.INFERENCE_RESPONSE -> replied(conversation, data, failures);
                    case FactTypes.SERVICE_ANSWERED -> answered(conversation, step, data.path("result"), notes);
                    default -> conversation.with(turn.replacing(step, failed(step, data)));
                });
    }

    /** The model could not be told what came of the calls in the last reply that a turn allows, so those are not made. */
    private Conversation replied(Conversation conversation, JsonObject response, Consumer<String> failures) {
        String excess = excessOf(conversation.turn());
        List<Step> steps = Messages.callsIn(response).stream()
                .map(call -> excess != null
                        ? Step.due(Kind.CALL, Agent.textOf(call, "id"))
                                .ended(State.CANCELLED, "Not run: the turn had used all its steps.")
                        : firstStepOf(call, agent.tools().named(call, conversation.listings())))
                .toList();
        if (excess != null && !steps.isEmpty()) {
            failures.accept(excess + ", and the model has given no answer");
        }
        return conversation.with(conversation.turn().replied(response, steps));
    }

    /** Why the turn may not call the model again after this reply, if it may not. */
    private @Nullable String excessOf(Turn turn) {
        if (turn.spent() + 1 >= agent.budget()) {
            return "the budget of " + agent.budget() + " calls of the model is spent";
        }
        return turn.messages().weight() > Turn.BYTES_MAX
                ? "the turn has grown past " + (Turn.BYTES_MAX >> 20) + " MiB"
                : null;
    }

    private static Step firstStepOf(Json call, @Nullable Tool tool) {
        Step step =
                Step.due(tool != null && tool.needsApproval() ? Kind.APPROVAL : Kind.CALL, Agent.textOf(call, "id"));
        String error = Agent.textOf(call, "error");
        return error.isEmpty() ? step : step.ended(State.FAILED, "Not run: " + error);
    }

    private Conversation answered(Conversation conversation, Step step, Json result, Consumer<String> notes) {
        Step next = switch (step.kind()) {
            case APPROVAL -> judged(step, result);
            case CALL -> step.ended(State.ANSWERED, Messages.bounded(result));
            case LISTING, MODEL -> step.ended(State.ANSWERED, "");
        };
        Conversation after = conversation.with(conversation.turn().replacing(step, next));
        if (step.kind() == Kind.LISTING && !result.path("tools").isNull()) {
            after = after.withListings(after.listings().with(step.subject(), result), agent.tools());
            agent.tools().offer(after.listings()).notes().forEach(notes);
        }
        return after;
    }

    private static Step judged(Step approval, Json verdict) {
        if (verdict.path("approved") == JsonBoolean.TRUE) {
            return Step.due(Kind.CALL, approval.subject());
        }
        String reason = Agent.textOf(verdict, "reason");
        String refusal = "Not run: a person refused it." + (reason.isBlank() ? "" : " Their reason: " + reason);
        return approval.ended(State.FAILED, Messages.bounded(Json.of(refusal)));
    }

    private static Step failed(Step step, JsonObject failure) {
        String cause = Agent.textOf(failure, "cause");
        boolean mayHaveRun = step.kind() == Kind.CALL && !cause.equals(Cause.ERROR.wireName());
        String doubt = mayHaveRun ? "\nIt may have taken effect all the same." : "";
        String reason = Agent.textOf(failure, "reason");
        return step.ended(
                cause.equals(Cause.CANCELLED.wireName()) ? State.CANCELLED : State.FAILED,
                step.isOfTool() ? "Failed (" + cause + "): " + reason + doubt : reason);
    }

    /** Puts an answered turn among the finished ones, and begins the next if messages wait. */
    public Conversation afterAnswer(Conversation conversation) {
        return advance(conversation.finished(agent.keep()));
    }

    /** Goes on once no step is under way. A cancelled tool call ends the turn, and a message ends one that is stalled. */
    private Conversation advance(Conversation given) {
        Conversation conversation = withoutLostTools(given);
        Turn turn = conversation.turn();
        if (turn.isBusy() || conversation.isAnswered()) {
            return conversation;
        } else if (turn.steps().stream().anyMatch(Step::stalls)) {
            // Its messages have had no answer, so the next turn sees them whatever keep says.
            return conversation.waiting().isEmpty()
                    ? conversation
                    : begin(conversation.finished(Math.max(1, agent.keep())));
        } else if (turn.steps().stream().anyMatch(step -> step.state() == State.CANCELLED)) {
            return begin(conversation.with(turn.withResults()).finished(agent.keep()));
        }
        return turn.steps().isEmpty()
                ? begin(conversation)
                : conversation.with(turn.withResults().doing(ASK_MODEL));
    }

    /** A load may have removed a tool since the model was offered it, or since a person was asked. */
    private Conversation withoutLostTools(Conversation conversation) {
        Turn turn = conversation.turn();
        for (Step step : turn.steps()) {
            if (step.isOfTool()
                    && step.state() == State.DUE
                    && agent.tools().named(turn.callOf(step), conversation.listings()) == null) {
                String name = Agent.textOf(turn.callOf(step), "name");
                turn = turn.replacing(step, step.ended(State.FAILED, "Not run: the tool " + name + " is gone."));
            }
        }
        return conversation.with(turn);
    }

    private Conversation begin(Conversation conversation) {
        if (conversation.waiting().isEmpty()) {
            return conversation;
        }
        List<Step> listings = agent.tools().servers().stream()
                .map(server -> Step.due(Kind.LISTING, server))
                .toList();
        return conversation
                .with(Turn.about(conversation.waiting(), listings.isEmpty() ? ASK_MODEL : listings))
                .withWaiting(Trail.EMPTY);
    }
}
