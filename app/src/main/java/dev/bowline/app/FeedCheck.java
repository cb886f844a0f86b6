package dev.bowline.app;

import dev.bowline.actors.FactCheck;
import dev.bowline.config.Programme;
import dev.bowline.files.InputFacts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads feeds through before any of them is fed, and refuses what the programme or the machine would not take. */
final class FeedCheck {
    private static final int IDS_MAX = 100_000;

    private record Use(int contentHash, String place) {}

    private final List<Programme.Input> inputs;
    private final FactCheck facts;
    private final Map<String, Use> ids = new LinkedHashMap<>();

    FeedCheck(Programme programme, FactCheck facts) {
        this.inputs = programme.inputs();
        this.facts = facts;
    }

    void check(InputFacts feed) {
        feed.forEach(row -> facts.refusal(row.id(), List.of(row.fact()))
                .or(() -> FactCheck.mismatch(row.fact().fact(), inputs, false))
                .or(() -> problemWithId(row, feed))
                .ifPresent(problem -> {
                    throw new IllegalArgumentException(problem);
                }));
    }

    private Optional<String> problemWithId(InputFacts.Row row, InputFacts feed) {
        if (row.id() == null) {
            return Optional.empty();
        }
        Use first = ids.putIfAbsent(row.id(), new Use(row.fact().hashCode(), feed.name() + ":" + row.line()));
        if (ids.size() > IDS_MAX) {
            ids.remove(ids.keySet().iterator().next());
        }
        return first == null || first.contentHash() == row.fact().hashCode()
                ? Optional.empty()
                : Optional.of("the id " + row.id() + " was used for another fact at " + first.place());
    }
}
