package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Follows deadlines and schedules without the ledger's help. An {@code until} is the slot {@code due}, which has a fact's {@code at}. */
public record TimerAudit(WrittenLog log, Consumer<String> seen) {
    private record Running(String start, Instant due) {}

    /** A knot has one timer on a key at most. It is moved only as its knot says, and ends once, and not early. */
    public void eachIsSetMovedAndEndedInTurn() {
        Map<String, Running> running = new HashMap<>();
        for (Wave wave : log.waves) {
            wave.entries().forEach(entry -> read(entry, running));
        }
        assertThat(running).as("timers left running").isEmpty();
    }

    /** For a log whose deadlines nothing holds back. A programme is loaded ahead of all that waits. */
    void nothingOvertakesADeadline() {
        Map<String, Instant> running = new HashMap<>();
        for (Wave wave : log.waves) {
            Entry first = wave.entries().get(0);
            if (first.tuple().key() != null) {
                assertThat(running.values())
                        .as("due before %s", first.tuple())
                        .allMatch(due -> due.isAfter(wave.time()) || type(first).matches("timer.fired|wave.halted"));
            }
            for (Entry entry : wave.entries()) {
                if (type(entry).equals("timer.set")) {
                    running.put(ownerOf(entry), dueOf(entry));
                } else if (endedBy(entry) != null) {
                    running.remove(ownerOf(entry));
                }
            }
        }
    }

    private void read(Entry entry, Map<String, Running> running) {
        String knotId = data(entry).text("knotId");
        if (type(entry).equals("timer.set")) {
            Running timer = new Running(startOf(data(entry).text("uid")), dueOf(entry));
            Running before = running.put(ownerOf(entry), timer);
            boolean isUntil = !log.wind(knotId).path("until").isNull();
            assertThat(data(entry).has("at")).as("%s has a time", entry.tuple()).isEqualTo(isUntil);
            if (before != null) {
                assertThat(timer.start()).as("moved by %s", entry.tuple()).isEqualTo(before.start());
                assertThat(log.wind(knotId).path("timeout").isNull())
                        .as("a timeout stays")
                        .isTrue();
                seen.accept(isUntil ? "until moved" : "idle moved");
            }
        } else if (endedBy(entry) != null) {
            Running timer = running.remove(ownerOf(entry));
            assertThat(timer).as("ended by %s", entry.tuple()).isNotNull();
            assertThat(timer.start()).isEqualTo(startOf(endedBy(entry)));
            if (type(entry).equals("timer.fired")) {
                assertThat(entry.time()).as("%s", entry.tuple()).isAfterOrEqualTo(timer.due());
                checkExpiry(entry, knotId);
            } else if (type(entry).equals("wave.halted")) {
                seen.accept("chain of deadlines halted");
            }
        }
    }

    private void checkExpiry(Entry fired, String knotId) {
        List<Entry> derived = log.derived(fired, DefinitionId.knot(knotId));
        Json wind = log.wind(knotId);
        if (log.haltsAround(fired) > 0) {
            seen.accept(derived.size() < (wind.path("expires_as").isNull() ? 1 : 2) ? "expiry halted" : "expiry");
        } else if (!wind.path("expires_as").isNull()) {
            assertThat(derived)
                    .map(WrittenLog::type)
                    .containsExactly("knot.expired", wind.path("expires_as").asString());
            assertThat((Json) data(derived.get(1)))
                    .isEqualTo(data(derived.get(0)).path("understanding"));
            seen.accept("expires_as");
        } else {
            assertThat(derived).map(WrittenLog::type).containsExactly("knot.expired");
        }
        if (!wind.path("until").isNull()) {
            Entry set = log.at(fired.cause());
            seen.accept(dueOf(set).isAfter(set.time()) ? "until in the future" : "until in the past");
        }
    }

    /** After each fact that a knot keeps, its {@code idle} has begun again, and its {@code until} is at the slot's time. */
    public void eachFactMovesItsDeadline() {
        Map<String, Json> untils = new HashMap<>();
        for (Entry entry : log.entries) {
            log.knots.keySet().stream().map(DefinitionId::knot).forEach(knot -> {
                String owner = entry.tuple().key() + "/" + log.firstIdOf(knot.id());
                List<Entry> derived = log.derived(entry, knot);
                derived.stream()
                        .filter(next -> type(next).matches("timer\\..*"))
                        .forEach(next -> untils.put(owner, data(next).path("at")));
                if (endedBy(entry) != null && !log.isDerived(entry) && owner.equals(ownerOf(entry))) {
                    untils.remove(owner);
                }
                boolean keeps = entry.heardBy().contains(knot)
                        && log.haltsAround(entry) < 2
                        && !type(entry).equals("in.end")
                        && derived.stream().noneMatch(next -> data(next).has("understanding"));
                if (keeps && !log.wind(knot.id()).path("idle").isNull()) {
                    assertThat(derived)
                            .as("from %s", entry.tuple())
                            .map(WrittenLog::type)
                            .contains("timer.set");
                } else if (keeps && fillsDue(log.wind(knot.id()), entry)) {
                    assertThat(untils.get(owner))
                            .as("after %s", entry.tuple())
                            .isEqualTo(data(entry).path("at"));
                }
            });
        }
    }

    private static boolean fillsDue(Json wind, Entry entry) {
        return !wind.path("until").isNull()
                && wind.path("collect").asArray().stream()
                        .anyMatch(rule -> WrittenLog.lists(rule.path("as"), "due")
                                && WrittenLog.lists(rule.path("match_type"), type(entry)));
    }

    /**
     * Each of a schedule's times since its load is the {@code due} of one fact, or is counted in the {@code missed} of the next.
     *
     * @param times all that it has from the epoch to the end of the log
     */
    public void eachTimeIsCountedOnce(String type, List<Instant> times) {
        Entry defined = log.entries.stream()
                .filter(entry -> "cron".equals(data(entry).text("strategy")))
                .findFirst()
                .orElseThrow();
        int next = (int)
                times.stream().filter(time -> !time.isAfter(defined.time())).count();
        for (Entry entry : log.entries) {
            if (type(entry).equals(type)) {
                JsonObject fact = data(entry);
                next += (int) fact.path("missed").asLong();
                assertThat(Instant.parse(fact.text("due")))
                        .isEqualTo(times.get(next++))
                        .isBeforeOrEqualTo(entry.time());
                assertThat(entry.tuple().key())
                        .isEqualTo(data(defined).path("config").path("key").asString());
                assertThat(type(log.at(entry.offset() - 1))).isEqualTo("timer.fired");
                seen.accept(fact.path("missed").asLong() > 0 ? "cron missed" : "cron");
            }
        }
        assertThat(times.subList(next, times.size()))
                .as("times that never came")
                .isEmpty();
    }

    /** The part of a timer's uid that stays when its knot is renamed. */
    private static String startOf(String uid) {
        return uid.substring(uid.lastIndexOf('@'));
    }

    /** The uid of the timer that it ends, if it does. */
    private static String endedBy(Entry entry) {
        return switch (type(entry)) {
            case "timer.fired", "timer.cancelled" -> data(entry).text("uid");
            case "wave.halted" -> data(entry).text("timer");
            default -> null;
        };
    }

    private String ownerOf(Entry entry) {
        return entry.tuple().key() + "/"
                + log.firstIdOf(String.valueOf(data(entry).text("knotId")));
    }

    static Instant dueOf(Entry set) {
        return data(set).has("at")
                ? Instant.parse(data(set).text("at"))
                : set.time().plus(Durations.parse(data(set).text("after")));
    }
}
