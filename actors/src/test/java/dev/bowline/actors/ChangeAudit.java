package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Kind;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What must hold of the loads and erasures in any log. */
public record ChangeAudit(WrittenLog log, Consumer<String> seen) {
    /** Retests come straight after the load that asked for them, one for a knot and key. */
    public void aLoadByItselfMakesNothingReady() {
        Set<String> retested = new HashSet<>();
        Set<String> tested = new HashSet<>();
        for (Wave wave : log.waves) {
            Entry first = wave.entries().get(0);
            if (WrittenLog.isLoad(wave)) {
                assertThat(wave.entries().stream().filter(log::isDerived))
                        .map(WrittenLog::type)
                        .as("derived from the load at %d", first.offset())
                        .isSubsetOf("timer.cancelled");
                tested.clear();
                for (Entry entry : wave.entries()) {
                    Json change = data(entry).path("change");
                    if (!change.isNull()
                            && !change.path("from").equals(data(entry).path("id"))) {
                        seen.accept("renamed");
                    }
                    if (!change.isNull()
                            && (change.asObject().has("retests")
                                    || retested.contains(change.path("from").asString()))) {
                        retested.add(data(entry).text("id"));
                    }
                }
            } else if (type(first).equals("sys.retest")) {
                assertThat(retested).contains(data(first).text("knotId"));
                assertThat(tested.add(first.tuple().key() + "/" + data(first).text("knotId")))
                        .as("%s is the first of its kind", first.tuple())
                        .isTrue();
                boolean readies =
                        wave.entries().stream().anyMatch(entry -> entry.tuple().kind() == Kind.KNOT_READY);
                seen.accept(readies ? "ready on retest" : "retest");
            } else {
                retested.clear();
            }
        }
    }

    /** What binds have copied to other keys may name it, and so may the programme. */
    public void noRowMentionsAForgottenKey() {
        MachineState state = PureCore.emptyState();
        Map<String, Boolean> isOnlyOnItself = new HashMap<>();
        for (Wave wave : log.waves) {
            PureCore.replay(state, wave);
            for (Entry entry : wave.entries()) {
                String key = entry.tuple().key();
                if (type(entry).equals("sys.forgotten")) {
                    // Closed keys are packed into numbers, where no search finds them.
                    assertThat(state.readModel()
                                    .state(key)
                                    .complete(request -> false, null)
                                    .closed())
                            .as("closed after %s", entry.tuple())
                            .isFalse();
                    seen.accept(wave.submitted() > 1 ? "forgotten with requests" : "forgotten");
                    assertThat(rowsMentioning(key, isOnlyOnItself.computeIfAbsent(key, this::isOnlyOnItself), state))
                            .as("after %s", entry.tuple())
                            .isEmpty();
                }
            }
        }
    }

    private boolean isOnlyOnItself(String key) {
        return log.entries.stream()
                .noneMatch(entry ->
                        !key.equals(entry.tuple().key()) && has(entry.tuple().payload(), key, true));
    }

    private static List<Row> rowsMentioning(String key, boolean searchesData, MachineState state) {
        List<Row> rows = new ArrayList<>();
        state.cut().orElseThrow().writeTo(row -> {
            if (has(row.cells(), key, searchesData) && !row.tag().matches("schedule|forward")) {
                rows.add(row);
            }
        });
        return rows;
    }

    /** Users' data is in objects. */
    private static boolean has(Json value, String text, boolean searchesData) {
        if (value instanceof JsonArray list) {
            return list.stream().anyMatch(item -> has(item, text, searchesData));
        } else if (value instanceof JsonObject object) {
            return searchesData && object.toMap().values().stream().anyMatch(field -> has(field, text, true));
        }
        return value instanceof JsonString string && string.value().equals(text);
    }
}
