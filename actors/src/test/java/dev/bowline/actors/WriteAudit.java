package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Works out what each bind of a {@link RandomProgramme} that has no service should write, and holds a log to that. */
record WriteAudit(WrittenLog log, Consumer<String> seen) {
    void eachReadinessWritesWhatItShould() {
        log.binds.forEach((id, bind) -> {
            if (bind.path("operator").path("service").isNull()) {
                RandomProgramme.KEYS.forEach(key -> follow(DefinitionId.bind(id), bind, key));
            }
        });
    }

    private void follow(DefinitionId id, JsonObject bind, String key) {
        Json operator = bind.path("operator");
        Json own = operator.isNull() ? bind.path("subscribesTo") : operator.path("on");
        Json demand = operator.isNull()
                ? operator
                : operator.path("demands").asArray().stream().findFirst().orElse(Json.of((Object) null));
        Map<String, Json> barrier = new HashMap<>();
        Json once = operator.path("once");
        Entry mark = null;
        long clearedAt = -1;
        for (Entry ready : log.entries) {
            if (ready.offset() == clearedAt) {
                barrier.clear();
                mark = null;
            }
            if (key.equals(ready.tuple().key()) && log.clearsItsKey(ready)) {
                clearedAt = log.waveOf(ready).nextOffset();
            }
            mark = mark == null || endsMark(ready, mark, id, once) ? null : mark;
            Json knotId = data(ready).path("knotId");
            boolean isOwn = knotId.equals(own);
            if (ready.tuple().kind() != Kind.KNOT_READY
                    || !key.equals(ready.tuple().key())
                    || !(isOwn || knotId.equals(demand.path("knot")))) {
                continue;
            }
            barrier.put(isOwn ? "own" : "other", data(ready).path("understanding"));
            List<Entry> written = log.derived(ready, id);
            if (mark != null) {
                barrier.clear();
                assertThat(written).isEmpty();
                seen.accept("once with no service");
            } else if (barrier.size() < (demand.isNull() ? 1 : 2)) {
                assertThat(written).isEmpty();
            } else {
                if (!written.isEmpty() || log.haltsAround(ready) == 0) {
                    assertThat(written).as("from %s", ready.tuple()).hasSize(1);
                    if (check(written.get(0), bind, key, barrier) && !once.isNull()) {
                        mark = ready;
                    }
                }
                barrier.remove("own");
                barrier.computeIfPresent(
                        "other", (name, held) -> demand.path("standing").equals(Json.of(true)) ? held : null);
                if (mark != null) {
                    barrier.clear();
                }
            }
        }
    }

    /** A mark ends no earlier than its span, and before any later input. */
    private boolean endsMark(Entry entry, Entry mark, DefinitionId bind, Json span) {
        boolean ends = type(entry).equals("sys.lapsed")
                && bind.id().equals(data(entry).text("bindId"))
                && data(entry).path("through").asLong() >= mark.offset();
        if (ends || type(entry).startsWith("in.")) {
            assertThat(log.hasLapsed(mark.time(), span, entry.time()))
                    .as("the mark of %s is over at %s", mark.tuple(), entry.tuple())
                    .isEqualTo(ends);
        }
        if (ends) {
            seen.accept("once lapsed");
        }
        return ends;
    }

    /** Says whether the bind acted. */
    private boolean check(Entry written, JsonObject bind, String key, Map<String, Json> barrier) {
        Json operator = bind.path("operator");
        if (key.equals("z") && operator.path("gates").toString().contains("key")) {
            assertThat(type(written)).isEqualTo("bind.rejected");
            seen.accept("gates with no service");
            return false;
        }
        Json emit = operator.isNull() ? bind.path("actionConfig") : operator.path("emit");
        JsonObject scope = barrier.get("own").asObject().toBuilder()
                .putIfPresent("other", barrier.get("other"))
                .build();
        assertThat(type(written)).isEqualTo(emit.path("writes").asString());
        assertThat(written.tuple().key()).isEqualTo(emit.path("key").isNull() ? key : "x");
        if (!emit.path("data").isNull()) {
            assertThat(data(written)).isEqualTo(JsonObject.of("home", key, "first", scope.path("a")));
            seen.accept("data");
        } else if (!(operator.isNull() ? emit : operator).path("slots").isNull()) {
            assertThat(data(written)).isEqualTo(scope);
            seen.accept("when");
        } else {
            assertThat(data(written).path("understanding")).isEqualTo(scope);
        }
        if (barrier.size() > 1) {
            seen.accept("demands with no service");
        }
        return true;
    }
}
