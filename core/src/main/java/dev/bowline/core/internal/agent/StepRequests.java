package dev.bowline.core.internal.agent;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.agent.Step.Kind;
import dev.bowline.core.internal.agent.Step.State;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A turn's steps as requests on the log. */
public final class StepRequests {

    private final Agent agent;

    public StepRequests(Agent agent) {
        this.agent = agent;
    }

    /** A request for each step that is due, with no uid yet. */
    public List<Fact> due(Conversation conversation) {
        Turn turn = conversation.turn();
        return turn.steps().stream()
                .filter(step -> step.state() == State.DUE)
                .map(step -> switch (step.kind()) {
                    case LISTING -> Toolbox.listing(step.subject(), conversation.listings());
                    case MODEL -> agent.ask(turn.news());
                    case APPROVAL, CALL -> ofTool(step, turn.callOf(step), conversation.listings());
                })
                .toList();
    }

    private Fact ofTool(Step step, Json call, JsonObject listings) {
        Tool tool = requireNonNull(agent.tools().named(call, listings));
        return step.kind() == Kind.APPROVAL
                ? tool.approval(step.subject(), call.path("args"))
                : tool.call(step.subject(), call.path("args"));
    }

    /** The conversation once the log has this request. In a replay that may be another than {@link #due} gave. */
    public static Conversation logged(Conversation conversation, Fact request) {
        JsonObject data = request.data();
        Kind kind = request.type().equals(FactTypes.INFERENCE_REQUEST)
                ? Kind.MODEL
                : data.has("approval") ? Kind.APPROVAL : data.has("call") ? Kind.CALL : Kind.LISTING;
        Step open = Step.due(kind, Agent.textOf(data, kind == Kind.LISTING ? "mcp" : "call"))
                .opened(Agent.textOf(data, "uid"));
        Turn turn = conversation.turn();
        return turn.steps().stream()
                .filter(step ->
                        step.isOfTool() == open.isOfTool() && step.subject().equals(open.subject()))
                .findFirst()
                .map(step -> conversation.with(turn.replacing(step, open)))
                .orElse(conversation);
    }

    /** What a controller needs for this request beside its data; null if the turn has no use for its answer. */
    public @Nullable JsonObject resume(Conversation conversation, String uid) {
        Step step = conversation.turn().awaiting(uid).orElse(null);
        if (step == null) {
            return null;
        } else if (step.kind() != Kind.MODEL) {
            Tool tool = step.kind() == Kind.CALL
                    ? agent.tools().named(conversation.turn().callOf(step), conversation.listings())
                    : null;
            return tool == null ? JsonObject.EMPTY : JsonObject.of("parameters", tool.parameters());
        }
        return conversation.messages().without("waiting").toBuilder()
                .put("instruction", agent.instruction())
                .put("tools", agent.tools().offer(conversation.listings()).descriptions())
                .build();
    }

    /** The failures that end its open requests. A tool that a controller is running is left to finish, so that the log has what it did. */
    public List<Fact> abandoned(Conversation conversation) {
        Turn turn = conversation.turn();
        return turn.steps().stream()
                .filter(step -> step.state() == State.OPEN)
                .filter(step -> step.kind() != Kind.CALL
                        || asksCaller(agent.tools().named(turn.callOf(step), conversation.listings())))
                .map(step -> new Fact(
                        step.kind() == Kind.MODEL ? FactTypes.INFERENCE_FAILED : FactTypes.SERVICE_FAILED,
                        JsonObject.of("uid", step.uid())))
                .toList();
    }

    private static boolean asksCaller(@Nullable Tool tool) {
        return tool != null && Work.of(tool.service()).awaitsCaller();
    }

    /** What the turn waits for, in words. */
    public static String describe(Conversation conversation) {
        Turn turn = conversation.turn();
        String steps = turn.steps().stream()
                .filter(step -> !step.hasEnded() || step.stalls())
                .map(step -> describe(step, turn))
                .collect(Collectors.joining(", "));
        int waiting = conversation.waiting().size();
        return steps
                + (waiting == 0 ? "" : "; the next turn has " + waiting + (waiting == 1 ? " message" : " messages"));
    }

    private static String describe(Step step, Turn turn) {
        if (step.stalls()) {
            return "a new message or a retry of " + step.uid() + ", which failed: " + step.outcome();
        }
        String what = switch (step.kind()) {
            case LISTING -> "the tools of the MCP server " + step.subject();
            case MODEL -> "the model's reply";
            case APPROVAL -> "the approval of " + Agent.textOf(turn.callOf(step), "name");
            case CALL -> "the result of " + Agent.textOf(turn.callOf(step), "name");
        };
        return what + " (" + (step.state() == State.DUE ? "to be asked for at the next message" : step.uid()) + ")";
    }
}
