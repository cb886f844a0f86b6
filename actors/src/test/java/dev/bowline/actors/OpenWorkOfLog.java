package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Timer;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The open requests, unhandled failures and running timers of a log, followed wave by wave without the ledger's help. */
final class OpenWorkOfLog {
    /** A request or a failure. */
    record Open(String key, Waiting.Kind kind, long offset, Instant since) {}

    /** @param start of its span; null if it has none */
    private record Running(String key, KeyState.Timer timer, Instant start) {}

    /** Oldest first. */
    private final Map<String, Open> open = new LinkedHashMap<>();

    private final Map<String, Running> timers = new LinkedHashMap<>();
    private final Map<Long, String> handles = new HashMap<>();

    /** The offset at which each was closed. */
    private final Map<String, Long> closed = new HashMap<>();

    private boolean closesKeys;

    void accept(Wave wave) {
        wave.entries().forEach(this::accept);
        for (Entry entry : wave.entries()) {
            String key = entry.tuple().key();
            boolean closes =
                    closesKeys && entry.tuple().isFact("in.end") && closed.putIfAbsent(key, entry.offset()) == null;
            if (closes || entry.tuple().isFact("sys.forgotten")) {
                open.values()
                        .removeIf(item -> item.kind() == Waiting.Kind.FAILURE
                                && item.key().equals(key));
            }
        }
    }

    private void accept(Entry entry) {
        Tuple tuple = entry.tuple();
        JsonObject data = Audit.dataOf(tuple);
        String handle = Audit.handleOf(tuple);
        switch (Audit.typeOf(tuple)) {
            case "service.request", "inference.request" -> begin(handle, entry, Waiting.Kind.REQUEST, entry.offset());
            case "membrane.retry" -> {
                if (!open.containsKey(handle) || open.get(handle).kind() == Waiting.Kind.FAILURE) {
                    begin(
                            handle,
                            entry,
                            Waiting.Kind.REQUEST,
                            data.path("request").asLong());
                }
            }
            case "service.failed", "inference.failed" -> {
                open.remove(handle);
                boolean collected =
                        entry.heardBy().stream().anyMatch(knot -> !knot.id().equals(data.text("knotId")));
                if (!collected && !"cancelled".equals(data.text("cause"))) {
                    begin(handle, entry, Waiting.Kind.FAILURE, entry.offset());
                }
            }
            case "knot.failed" ->
                begin(tuple.key() + "/" + data.text("knotId"), entry, Waiting.Kind.FAILURE, entry.offset());
            case "bind.rejected" -> {
                if (data.has("cause")) {
                    begin(tuple.key() + "/bind " + data.text("bindId"), entry, Waiting.Kind.FAILURE, entry.offset());
                }
            }
            case "membrane.dismissed" ->
                assertThat(open.values()
                                .removeIf(item ->
                                        item.offset() == data.path("failure").asLong()))
                        .as("%s dismisses what is unhandled", tuple)
                        .isTrue();
            case "timer.set" -> {
                Running old = timers.remove(handle);
                Instant start = data.has(Timer.FROM_START) && old.start() != null ? old.start() : entry.time();
                Instant due = TimerAudit.dueOf(entry).minus(Duration.between(start, entry.time()));
                KeyState.Timer timer = new KeyState.Timer(data.text("knotId"), due);
                timers.put(handle, new Running(tuple.key(), timer, data.has("at") ? null : start));
            }
            case "sys.forgotten" -> closed.remove(tuple.key());
            case "sys.lapsed" ->
                closed.values()
                        .removeIf(offset -> !data.has("bindId")
                                && offset <= data.path("through").asLong());
            case "timer.fired", "timer.cancelled" -> timers.remove(handle);
            default -> {
                if ("closes_on".equals(data.text("id"))) {
                    closesKeys = WrittenLog.lists(data.path("config").path("types"), "in.end");
                } else if (tuple.kind().isDefinition() && data.has("change")) {
                    String sort = tuple.kind() == Kind.KNOT_DEFINED ? "" : "bind ";
                    rename(sort + data.path("change").path("from").asString(), sort + data.text("id"));
                }
                if (Audit.isFinalAnswer(tuple)) {
                    open.remove(handle);
                } else if (entry.by() != null && !entry.heardBy().isEmpty()) {
                    handleFailuresIn(entry);
                }
            }
        }
        handles.put(entry.offset(), handle);
    }

    /** A request keeps its uid. Other failures and timers go under the new id. */
    private void rename(String from, String to) {
        Map<String, Open> items = new LinkedHashMap<>(open);
        open.clear();
        items.forEach((handle, item) -> open.put(handle.replaceFirst("/" + from + "$", "/" + to), item));
        Map<String, Running> running = new LinkedHashMap<>(timers);
        timers.clear();
        running.forEach((handle, old) -> timers.put(
                handle.replace("/" + from + "@", "/" + to + "@"),
                old.timer().knotId().equals(from)
                        ? new Running(
                                old.key(), new KeyState.Timer(to, old.timer().due()), old.start())
                        : old));
    }

    /** A knot has collected it. It may be a {@code fails_as}, or the fact of a list. */
    private void handleFailuresIn(Entry written) {
        String cause = handles.getOrDefault(written.cause(), "");
        String list = cause.substring(0, cause.lastIndexOf('.') + 1);
        boolean endsList = WrittenLog.data(written).has("results") && list.contains("#");
        boolean isFailure = WrittenLog.type(written).endsWith(".sorry");
        open.entrySet()
                .removeIf(item -> item.getValue().kind() == Waiting.Kind.FAILURE
                        && (endsList
                                ? item.getKey().startsWith(list)
                                : isFailure && item.getKey().equals(cause)));
    }

    private void begin(String handle, Entry entry, Waiting.Kind kind, long offset) {
        open.remove(handle);
        open.put(handle, new Open(entry.tuple().key(), kind, offset, entry.time()));
    }

    private List<Open> all(Waiting.Kind kind) {
        return open.values().stream().filter(item -> item.kind() == kind).toList();
    }

    private List<Long> offsetsOn(String key, Waiting.Kind kind) {
        return all(kind).stream()
                .filter(item -> item.key().equals(key))
                .map(Open::offset)
                .toList();
    }

    void check(String key, KeyState state) {
        assertThat(state.requests().stream().map(Reading.Unanswered::offset).toList())
                .isEqualTo(offsetsOn(key, Waiting.Kind.REQUEST));
        assertThat(state.failures().stream().map(Reading.Failure::offset).toList())
                .isEqualTo(offsetsOn(key, Waiting.Kind.FAILURE));
        assertThat(state.timers())
                .isEqualTo(timers.values().stream()
                        .filter(running -> running.key().equals(key))
                        .map(Running::timer)
                        .toList());
        assertThat(state.closed()).isEqualTo(closed.containsKey(key));
    }

    void check(Waiting waiting) {
        List<Open> listed = new ArrayList<>();
        for (Waiting.Item item : waiting.items()) {
            if (item.detail() instanceof Reading.Unanswered request) {
                listed.add(new Open(item.key(), item.kind(), request.offset(), item.since()));
            } else if (item.detail() instanceof Reading.Failure failure) {
                listed.add(new Open(item.key(), item.kind(), failure.offset(), item.since()));
            }
        }
        assertThat(listed).isEqualTo(List.copyOf(open.values()));
        assertThat(waiting.items()).isSortedAccordingTo(Comparator.comparing(Waiting.Item::since));
    }

    /** What the gauges should show at this time. */
    Gauges gauges(Instant now) {
        List<Open> requests = all(Waiting.Kind.REQUEST);
        long oldest = requests.stream()
                .mapToLong(request -> Duration.between(request.since(), now).toSeconds())
                .max()
                .orElse(0);
        return new Gauges(
                requests.size(), (double) oldest, all(Waiting.Kind.FAILURE).size());
    }
}
