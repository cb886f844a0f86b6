package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.internal.agent.Conversation;
import dev.bowline.core.internal.agent.StepRequests;
import dev.bowline.core.internal.agent.Turns;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A knot whose clew is a conversation. It is ready when its model has answered, and a reset ends only that turn. */
final class AgentKnot extends RequestingKnot<Conversation> {

    private static final Set<String> NEWS = Set.of(
            FactTypes.INFERENCE_RESPONSE,
            FactTypes.INFERENCE_FAILED,
            FactTypes.SERVICE_ANSWERED,
            FactTypes.SERVICE_FAILED,
            FactTypes.RETRY);

    private final Agent agent;
    private final Turns turns;
    private final StepRequests requests;

    AgentKnot(String id, Fields config) {
        super(id, config.child("wind"), NEWS);
        this.agent = Agent.parse(config);
        this.turns = new Turns(agent);
        this.requests = new StepRequests(agent);
    }

    @Override
    public Conversation emptyClew() {
        return Conversation.NONE;
    }

    @Override
    public @Nullable Conversation take(Conversation clew, Fact fact, Occasion occasion) {
        if (answersThisKnot(fact)) {
            return turns.heard(clew, fact, occasion.notes(), occasion.failures());
        }
        Variables variables = Rule.variables(fact, occasion.key());
        List<String> texts = rules.stream()
                .filter(rule -> rule.accepts(fact, variables))
                .map(rule -> rule.message(fact, variables, rules.size()))
                .toList();
        if (texts.stream().anyMatch(String::isBlank)) {
            occasion.notes().accept("leaves out a message that is blank");
            return null;
        }
        return texts.isEmpty() ? null : turns.said(clew, texts, occasion.failures());
    }

    @Override
    public List<Fact> requests(Conversation clew, Predicate<String> isOpen) {
        return requests.due(clew);
    }

    @Override
    public Conversation asked(Conversation clew, Fact request) {
        return StepRequests.logged(clew, request);
    }

    @Override
    public @Nullable JsonObject resume(Conversation clew, String uid) {
        return requests.resume(clew, uid);
    }

    @Override
    public List<Fact> abandoned(Conversation clew) {
        return requests.abandoned(clew);
    }

    @Override
    public boolean test(Conversation clew) {
        return clew.isAnswered();
    }

    @Override
    public JsonObject understanding(Conversation clew) {
        return clew.understanding();
    }

    @Override
    public JsonObject content(Conversation clew) {
        return clew.messages();
    }

    @Override
    public Conversation reset(Conversation clew) {
        return clew.isAnswered() ? turns.afterAnswer(clew) : Conversation.NONE;
    }

    @Override
    public boolean isBusy(Conversation clew) {
        return clew.isBusy();
    }

    @Override
    public boolean beginsAnew(Conversation clew) {
        return clew.isBetweenTurns();
    }

    @Override
    public boolean rests(Conversation clew) {
        return clew.isBetweenTurns();
    }

    @Override
    public Progress progress(Conversation clew) {
        return clew.isBetweenTurns() || clew.isAnswered()
                ? new Progress(List.of(), rules.stream().map(Rule::lack).toList(), "its next turn", false)
                : new Progress(List.of(), List.of(), StepRequests.describe(clew), !clew.isBusy());
    }

    @Override
    public long footprint(Conversation clew) {
        return clew.footprint();
    }

    @Override
    public Json save(Conversation clew) {
        return clew.toJson();
    }

    @Override
    public Conversation load(Json saved) {
        return Conversation.fromJson(saved, agent.tools());
    }
}
