package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.lists;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Works out what the named slots of a {@link RandomProgramme} should hold, and holds each understanding to that. */
record SlotAudit(WrittenLog log, Consumer<String> seen) {
    private static final class Clew {
        long either;
        Long limit;
        Long tally;
        final List<Long> distinct = new ArrayList<>();
        final Map<Long, Instant> sizes = new HashMap<>();
        final List<JsonObject> recent = new ArrayList<>();

        /** The keys without which some slot would hold something else. */
        final Set<String> effects = new HashSet<>();

        void take(String key, String type, JsonObject fact, Instant time) {
            long serial = fact.path("serial").asLong();
            long size = fact.path("size").asLong();
            if (!type.equals("in.b") && ++either > 1 && type.equals("in.c")) {
                effects.add("either: match list");
            }
            if (type.equals("in.c")) {
                limit = serial;
                effects.remove("limit: standing");
                return;
            }
            recent.add(fact);
            recent.sort(Comparator.comparing(Clew::timeOf));
            if (!recent.get(recent.size() - 1).equals(fact)) {
                effects.add("recent: by");
            }
            Instant oldest = timeOf(recent.get(recent.size() - 1)).minusSeconds(90);
            if (recent.removeIf(item -> timeOf(item).isBefore(oldest))) {
                effects.add("recent: within");
            }
            if (type.equals("in.a")) {
                long before = tally == null ? 0 : tally;
                tally = before + (key.equals("x") && before < 4 ? size : 1);
                effects.add("tally: value");
                if (sizes.putIfAbsent(size, time) == null) {
                    distinct.add(serial);
                } else {
                    effects.add("distinct: unique_by");
                }
            }
        }

        static Instant timeOf(JsonObject fact) {
            return Instant.parse(fact.text("at"));
        }

        void reset() {
            either = 0;
            tally = null;
            distinct.clear();
            recent.clear();
            effects.clear();
            if (limit != null) {
                effects.add("limit: standing");
            }
        }

        JsonObject slots() {
            List<Json> serials =
                    recent.stream().map(fact -> fact.path("serial")).toList();
            return JsonObject.builder()
                    .putIfPresent("either", either == 0 ? null : either)
                    .putIfPresent("limit", limit)
                    .putIfPresent("tally", tally)
                    .putIfPresent("distinct", distinct.isEmpty() ? null : distinct)
                    .putIfPresent("recent", serials.isEmpty() ? null : serials)
                    .build();
        }
    }

    void eachUnderstandingHoldsWhatItsRulesGive() {
        for (String knotId : log.knots.keySet()) {
            if ("deterministic".equals(log.knots.get(knotId).text("strategy"))) {
                RandomProgramme.KEYS.forEach(key -> follow(knotId, key));
            }
        }
    }

    private void follow(String knotId, String key) {
        Json wind = log.wind(knotId);
        Json span = log.closing().path("remember_for");
        Clew clew = new Clew();
        Instant closed = null;
        for (Entry entry : log.entries) {
            if (!key.equals(entry.tuple().key())) {
                continue;
            }
            if (type(entry).startsWith("in.")) {
                if (closed != null && log.hasLapsed(closed, span, entry.time())) {
                    closed = null;
                    seen.accept("key open again");
                }
                if (clew.sizes.values().removeIf(time -> log.hasLapsed(time, span, entry.time()))) {
                    clew.effects.add("distinct: unique_by lapsed");
                }
                assertThat(entry.notes().toString().contains("after the key was closed"))
                        .as("%s came too late", entry.tuple())
                        .isEqualTo(closed != null);
            }
            closed = type(entry).equals("sys.forgotten") ? null : closed;
            if (closed != null) {
                continue;
            }
            clew = lists(wind.path("reset_on"), type(entry)) ? new Clew() : clew;
            if (type(entry).matches("in\\.[abc]")) {
                clew.take(key, type(entry), data(entry), entry.time());
            }
            for (Entry derived : log.derived(entry, DefinitionId.knot(knotId))) {
                if (data(derived).has("understanding")) {
                    check(derived, clew, wind);
                }
                if (derived.tuple().kind() == Kind.KNOT_READY && !lists(wind.path("reset"), "never")) {
                    clew.reset();
                }
            }
            if (type(entry).equals("timer.fired") && knotId.equals(data(entry).text("knotId"))) {
                clew.reset();
            }
            if (log.clearsItsKey(entry)) {
                clew = new Clew();
                closed = type(entry).equals("in.end") ? entry.time() : null;
            }
        }
    }

    private void check(Entry announced, Clew clew, Json wind) {
        JsonObject expected = clew.slots();
        for (Json rule : wind.path("collect").asArray()) {
            String slot = rule.path("as").asString();
            if (!slot.matches("a|b|due")) {
                assertThat(data(announced).path("understanding").path(slot))
                        .as("%s in %s", slot, announced.tuple())
                        .isEqualTo(expected.path(slot));
                clew.effects.stream()
                        .filter(effect -> effect.startsWith(slot + ": "))
                        .forEach(effect -> seen.accept(effect.substring(slot.length() + 2)));
            }
        }
    }
}
