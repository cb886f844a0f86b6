package dev.bowline.actors;

import static dev.bowline.actors.WrittenLog.data;
import static dev.bowline.actors.WrittenLog.lists;
import static dev.bowline.actors.WrittenLog.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Holds a log to its binds' {@code serial}, {@code cancel_on} and {@code fails_as}, without the ledger's help. */
public final class RequestAudit {
    private final WrittenLog log;
    private final Consumer<String> seen;

    /** The open requests by handle, oldest first. */
    private final Map<String, Entry> open = new LinkedHashMap<>();

    /** By a request's offset: where it first had none ahead of it, and where it was first cancelled or retried. */
    private final Map<Long, Long> turns = new HashMap<>();

    private final Map<Long, Long> cancellations = new HashMap<>();
    private final Map<Long, Long> retries = new HashMap<>();

    /** The offsets of the lists that have ended. */
    private final Set<Long> ended = new HashSet<>();

    public RequestAudit(WrittenLog log, Consumer<String> seen) {
        this.log = log;
        this.seen = seen;
    }

    public void eachIsAnsweredInTurnOrCancelled() {
        for (Wave wave : log.waves) {
            wave.entries().forEach(this::read);
            wave.entries().forEach(this::checkNoneOutlives);
        }
    }

    private void read(Entry entry) {
        String handle = Audit.handleOf(Partition.unwrap(entry.tuple()));
        if (type(entry).equals("service.request")) {
            open.put(handle, entry);
        } else if (type(entry).equals("membrane.retry") && !data(entry).has("knotId")) {
            Entry request = log.at(data(entry).path("request").asLong());
            Entry header = ListAudit.headerOf(request, log);
            assertThat(header != null && ended.contains(header.offset()))
                    .as("%s is after its list", entry.tuple())
                    .isFalse();
            open.putIfAbsent(handle, request);
            retries.putIfAbsent(request.offset(), entry.offset());
        } else if (Audit.isFinalAnswer(Partition.unwrap(entry.tuple())) && open.containsKey(handle)) {
            Entry request = open.get(handle);
            if ("cancelled".equals(data(entry).text("cause"))) {
                cancellations.putIfAbsent(request.offset(), entry.offset());
            } else {
                assertThat(hasItsTurn(request))
                        .as("%s is in turn", entry.tuple())
                        .isTrue();
            }
            open.remove(handle);
            if (type(entry).equals("service.failed") && !data(entry).has("forgotten")) {
                checkFailure(entry, request);
            }
            Entry header = ListAudit.headerOf(request, log);
            if (header != null
                    && open.values().stream().noneMatch(other -> header.equals(ListAudit.headerOf(other, log)))) {
                ended.add(header.offset());
            }
        } else {
            assertThat(type(entry)).as("%s answers nothing", entry.tuple()).isNotEqualTo("service.failed");
            return;
        }
        for (Entry request : open.values()) {
            if (!turns.containsKey(request.offset()) && hasItsTurn(request)) {
                turns.put(request.offset(), entry.offset());
            }
        }
    }

    private boolean hasItsTurn(Entry request) {
        return log.operator(bindOf(request)).path("serial").isNull()
                || openOn(request.tuple().key(), bindOf(request)).get(0).offset() == request.offset();
    }

    private List<Entry> openOn(String key, String bindId) {
        List<Entry> requests = new ArrayList<>(open.values());
        requests.removeIf(request ->
                !bindOf(request).equals(bindId) || !request.tuple().key().equals(key));
        return requests;
    }

    private void checkFailure(Entry failure, Entry request) {
        Json operator = log.operator(bindOf(request));
        if (log.isDerived(failure)) {
            Entry cause = log.at(failure.cause());
            String cancelledBy = data(failure).text("cancelledBy");
            assertThat(lists(operator.path("cancel_on"), cancelledBy)).isTrue();
            if (cause.tuple().kind() == Kind.KNOT_READY) {
                assertThat(cause.offset()).isEqualTo(request.cause());
                seen.accept("cancel_on as it is made");
            } else {
                assertThat(type(cause)).isEqualTo(cancelledBy);
            }
            assertThat(cause.tuple().key()).isEqualTo(failure.tuple().key());
            seen.accept(log.haltsAround(failure) > 0 ? "cancel_on halted" : "cancel_on");
        }
        Entry header = ListAudit.headerOf(request, log);
        if (!operator.path("fails_as").isNull() && log.haltsAround(failure) == 0) {
            JsonObject expected = JsonObject.builder()
                    .put("cause", data(failure).path("cause"))
                    .put("reason", data(failure).path("reason"))
                    .putIfPresent(
                            "carried", data(header == null ? request : header).get("carried"))
                    .putIfPresent(
                            "item",
                            header == null ? null : data(request).path("scope").path("item"))
                    .build();
            List<Entry> written = log.derived(
                    failure,
                    DefinitionId.bind(bindOf(request)),
                    operator.path("fails_as").asString());
            assertThat(written)
                    .as("beside %s", failure.tuple())
                    .map(WrittenLog::data)
                    .containsExactly(expected);
            assertThat(written.get(0).tuple().key()).isEqualTo(request.tuple().key());
            seen.accept("fails_as");
        }
    }

    /** When its wave has ended, a fact that cancels has left open only what it or a later fact made ready. */
    private void checkNoneOutlives(Entry fact) {
        for (String bindId : log.binds.keySet()) {
            if (lists(log.operator(bindId).path("cancel_on"), type(fact))) {
                assertThat(openOn(fact.tuple().key(), bindId))
                        .as("open after %s", fact.tuple())
                        .allMatch(request -> log.at(request.cause()).cause() >= fact.offset());
            }
        }
    }

    /** Call after the above. A send is allowed by its request's turn, and by the record of it if it needs one. */
    void noneIsSentOutOfTurnOrOnceCancelled(List<UnreliableWorld.Send> sends) {
        for (UnreliableWorld.Send send : sends) {
            long offset = send.request().offset();
            if (send.request().isInference()) {
                continue;
            }
            assertThat(turns.get(offset)).as("the turn of %s", send).isNotNull().isLessThan(send.durable());
            if (turns.get(offset) > offset) {
                seen.accept("serial");
            }
            long allowed = log.entries.subList(0, send.durable()).stream()
                    .filter(entry -> type(entry).matches("membrane.sent|membrane.redelivered")
                            && data(entry).path("request").asLong() == offset
                            && (data(entry).has("attempt")
                                            ? data(entry).path("attempt").asLong()
                                            : 1)
                                    == send.request().attempt())
                    .mapToLong(Entry::offset)
                    .reduce(turns.get(offset), Math::max);
            if (cancellations.containsKey(offset) && retries.getOrDefault(offset, Long.MAX_VALUE) >= send.durable()) {
                assertThat(log.commitOf(cancellations.get(offset)))
                        .as("the commit that cancelled %s", send)
                        .isGreaterThan(log.commitOf(allowed));
            }
        }
    }

    private static String bindOf(Entry request) {
        return data(request).text("bindId");
    }
}
