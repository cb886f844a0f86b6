package dev.bowline.actors;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.Publication;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A machine with no actors, for a test that plays the world and moves the clock. */
final class PureRun {
    final List<MachineState.Stamped> submitted = new ArrayList<>();
    final List<Commit> commits = new ArrayList<>();
    final List<Entry> entries = new ArrayList<>();
    MachineState state = PureCore.emptyState();
    Instant now = Instant.EPOCH;

    private final MachineState.Writer writer;
    private final Map<Long, JsonObject> sharedScopes = new HashMap<>();

    PureRun(Limits limits, int commitTuples) {
        this.writer = new MachineState.Writer("pure", List.of(), limits, commitTuples, 1 << 30, 1 << 30);
    }

    void emit(List<Emission> emissions) {
        submit(new Submission.Emissions(emissions, null, null));
    }

    void submit(Submission submission) {
        step(List.of(new MachineState.Stamped(submission, now)));
    }

    /** Takes the whole group, in as many commits as that needs. */
    void step(List<MachineState.Stamped> group) {
        submitted.addAll(group);
        for (int taken = 0; taken < group.size(); ) {
            MachineState.Stepped stepped = state.step(group.subList(taken, group.size()), writer);
            stepped.commit().ifPresent(commit -> {
                commits.add(commit);
                commit.entries().forEach(entries::add);
            });
            for (Change change : stepped.changes()) {
                if (change instanceof Change.Opened opened) {
                    sharedScopes.put(opened.request().offset(), opened.shared());
                }
            }
            taken += stepped.outcomes().size();
        }
    }

    void pass(Duration span) {
        now = now.plus(span);
        submit(new Submission.Tick());
    }

    KeyState stateOf(String key) {
        return state.readModel().state(key).complete(request -> false, null);
    }

    /** Goes on from a snapshot. */
    void restart() {
        MachineState next = PureCore.emptyState();
        next.restore(state.cut().orElseThrow());
        state = next;
    }

    /** Those that may be answered now, oldest first. */
    List<OpenRequest> requestsOn(String key) {
        return state.log().ledger().requestsOn(key).stream()
                .map(Wait::value)
                .filter(request -> !state.log().ledger().isQueued(request))
                .toList();
    }

    /** As a controller gets it. */
    JsonObject dataOf(OpenRequest request) {
        JsonObject data = WrittenLog.data(entries.get((int) request.offset()));
        JsonObject shared = sharedScopes.get(request.offset());
        return shared == null ? data : Items.withWholeScope(data, shared);
    }

    void answer(OpenRequest request, Answer.Result result) {
        Publication publication =
                Publication.of(request, dataOf(request), JsonObject.EMPTY, result, PureCore.DEFAULTS.limits());
        submit(new Submission.FinalAnswer(request, ((Publication.Accepted) publication).emissions()));
    }

    void fail(OpenRequest request) {
        submit(new Submission.FinalAnswer(request, List.of(request.failure(Cause.ERROR, "down"))));
    }
}
