package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Holds a log to its services' {@code each}, whose list is always the slot {@code a}. */
public record ListAudit(WrittenLog log, Consumer<String> seen) {
    /** When none of its items is open any more, a list gives its one fact. */
    public void eachListGivesOneFact() {
        List<Entry> expected = new ArrayList<>();
        log.entries.stream()
                .filter(entry -> type(entry).equals("service.each"))
                .forEach(header -> expected.addAll(follow(header)));
        assertThat(log.entries)
                .filteredOn(entry -> log.isDerived(entry) && isResults(entry))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private List<Entry> follow(Entry header) {
        Json scope = data(header).path("scope");
        List<Json> items = (scope.path("a").isNull() ? scope.path("activation") : scope)
                .path("a").asArray().stream().toList();
        String prefix = Audit.handleOf(header.tuple()) + ".";
        List<Json> asked = new ArrayList<>();
        Map<Integer, JsonObject> outcomes = new HashMap<>();
        Entry last = header;
        for (Entry entry : log.entries.subList((int) header.offset(), log.entries.size())) {
            String handle = Audit.handleOf(entry.tuple());
            if (handle.startsWith(prefix) && (asked.isEmpty() || outcomes.size() < asked.size())) {
                int index = Integer.parseInt(handle.substring(prefix.length())) - 1;
                last = entry;
                switch (type(entry)) {
                    case "service.request" ->
                        asked.add(index, data(entry).path("scope").path("item"));
                    case "service.answered", "service.failed" -> outcomes.put(index, data(entry));
                    case "membrane.retry" -> outcomes.remove(index);
                    default -> {}
                }
            }
        }
        assertThat(asked).isEqualTo(items);
        assertThat(items).hasSize((int) data(header).path("count").asLong());
        List<Entry> facts = log.derived(last, DefinitionId.bind(data(header).text("bindId"))).stream()
                .filter(ListAudit::isResults)
                .toList();
        if (outcomes.size() < asked.size() || data(last).has("forgotten")) {
            return List.of();
        }
        if (log.haltsAround(last) > 0) {
            seen.accept("each halted");
        }
        assertThat(facts).as("the fact of %s", header.tuple()).hasSize(1);
        check(Partition.unwrap(facts.get(0).tuple()), header, asked, outcomes);
        return facts;
    }

    private void check(Tuple fact, Entry header, List<Json> asked, Map<Integer, JsonObject> outcomes) {
        List<Json> results = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (int i = 0; i < data(header).path("count").asLong(); i++) {
            JsonObject outcome = outcomes.get(i);
            results.add(outcome.path("result"));
            if (!outcome.has("result")) {
                failures.add(asked.get(i) + " " + outcome.path("cause"));
            }
        }
        Json emit = log.operator(data(header).text("bindId")).path("service").path("emit");
        JsonObject written = fact.fact().data();
        assertThat(fact.fact().type()).isEqualTo(emit.path("writes").asString());
        assertThat(fact.key())
                .isEqualTo(
                        emit.path("key").isNull()
                                ? header.tuple().key()
                                : data(header).text("answerKey"));
        assertThat(written.path("results")).isEqualTo(Json.of(results));
        assertThat(written.path("failures").asArray())
                .map(failure -> failure.path("item") + " " + failure.path("cause"))
                .isEqualTo(failures);
        assertThat(written.path("carried")).isEqualTo(data(header).path("carried"));
        seen.accept(results.isEmpty() ? "each of none" : failures.isEmpty() ? "each" : "each with failures");
    }

    private static boolean isResults(Entry entry) {
        return Audit.dataOf(Partition.unwrap(entry.tuple())).has("results");
    }

    /** Null if the request is no item's. */
    static Entry headerOf(Entry request, WrittenLog log) {
        String uid = data(request).text("uid");
        int dot = uid.indexOf('.', uid.indexOf('#'));
        return dot < 0 ? null : log.at(request.offset() - Integer.parseInt(uid.substring(dot + 1)));
    }

    /** What a controller should be given for this request. */
    static JsonObject wholeData(Entry request, WrittenLog log) {
        Entry header = type(request).equals("service.request") ? headerOf(request, log) : null;
        Json item = data(request).path("scope").path("item");
        return header == null
                ? data(request)
                : data(request)
                        .with("scope", data(header).path("scope").asObject().with("item", item));
    }
}
