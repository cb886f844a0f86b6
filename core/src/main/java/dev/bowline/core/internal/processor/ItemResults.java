package dev.bowline.core.internal.processor;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the outcomes of the {@linkplain Items items} of each list, and writes its one fact when the last has come. It goes by the
 * log alone, so a list is finished whatever becomes of its bind or its key.
 */
final class ItemResults {
    /** The results of one list must fit in a wave, with what is derived from them. */
    private static final long RESULT_BYTES_MAX = 16 << 20;

    private static final int LIST_BYTES = 300;

    /** Its places in two arrays. */
    private static final int ITEM_BYTES = 8;

    /** The outcome of an item whose request has no final answer. Any other is {@code {result}} or {@code {cause, reason}}. */
    private static final JsonObject OPEN = JsonObject.EMPTY;

    private static final JsonObject TOO_LARGE = JsonObject.of(
            "cause",
            Cause.LIMIT.wireName(),
            "reason",
            "the list's results came to over " + (RESULT_BYTES_MAX >> 20) + " MiB");

    private final class Pending {
        final CorrelationId id;
        JsonObject header;
        final Json[] items;
        final JsonObject[] outcomes;
        int open;
        long resultBytes;
        long footprint;

        Pending(@Nullable String key, JsonObject header, int count) {
            this.id = new CorrelationId(key, String.valueOf(header.text("uid")));
            this.header = header;
            this.items = new Json[count];
            this.outcomes = new JsonObject[count];
            Arrays.fill(items, JsonNull.NULL);
            Arrays.fill(outcomes, OPEN);
            open = count;
            grow(LIST_BYTES + header.footprint() + count * (ITEM_BYTES + OPEN.footprint()));
        }

        void set(int index, Json item, JsonObject outcome) {
            JsonObject before = outcomes[index];
            open += (outcome.isEmpty() ? 1 : 0) - (before.isEmpty() ? 1 : 0);
            resultBytes += outcome.weight() - before.weight();
            grow(item.footprint() + outcome.footprint() - items[index].footprint() - before.footprint());
            items[index] = item;
            outcomes[index] = outcome;
        }

        void grow(long bytes) {
            footprint += bytes;
            size.add(bytes);
            bytesByKey.merge(id.key(), bytes, (held, more) -> held + more == 0 ? null : held + more);
        }
    }

    private final Map<CorrelationId, Pending> lists = new HashMap<>();
    private final Map<@Nullable String, Long> bytesByKey = new HashMap<>();
    private final StateSize size;
    private final Supplier<Partition> partition;

    ItemResults(StateSize size, Supplier<Partition> partition) {
        this.size = size;
        this.partition = partition;
    }

    /** Takes a {@code service.each}. */
    void begin(Tuple tuple, Effects effects) {
        JsonObject header = tuple.fact().data();
        Items.countIn(header).ifPresent(count -> {
            Pending list = new Pending(tuple.key(), header.without("scope").with("offset", tuple.offset()), count);
            Optional.ofNullable(lists.put(list.id, list)).ifPresent(old -> old.grow(-old.footprint));
            if (count == 0) {
                finish(list, effects);
            }
        });
    }

    /** Takes a request, an answer, a failure or a retry, which may be an item's. Gives what an item's failure should add. */
    JsonObject hear(@Nullable String key, Fact fact, Effects effects) {
        JsonObject data = fact.data();
        Items.Place place = lists.isEmpty() ? null : Items.placeOf(data.text("uid"));
        Pending list = place == null ? null : lists.get(new CorrelationId(key, place.header()));
        if (place == null || list == null || place.index() >= list.items.length) {
            return JsonObject.EMPTY;
        }
        Json item = fact.type().equals(FactTypes.SERVICE_REQUEST)
                ? data.path("scope").path("item")
                : list.items[place.index()];
        boolean fits = list.resultBytes + data.weight() <= RESULT_BYTES_MAX;
        list.set(
                place.index(),
                item,
                switch (fact.type()) {
                    case FactTypes.SERVICE_ANSWERED -> fits ? JsonObject.of("result", data.path("result")) : TOO_LARGE;
                    case FactTypes.SERVICE_FAILED ->
                        JsonObject.of(
                                "cause",
                                data.path("cause"),
                                "reason",
                                fits ? data.path("reason") : "see its service.failed");
                    default -> OPEN;
                });
        if (list.open == 0) {
            finish(list, effects);
        }
        return fact.type().equals(FactTypes.SERVICE_FAILED)
                ? JsonObject.builder()
                        .putIfPresent("carried", list.header.get("carried"))
                        .put("item", item)
                        .build()
                : JsonObject.EMPTY;
    }

    private void finish(Pending list, Effects effects) {
        lists.remove(list.id);
        list.grow(-list.footprint);
        List<Json> failures = new ArrayList<>();
        for (int i = 0; i < list.items.length; i++) {
            if (!list.outcomes[i].has("result")) {
                failures.add(JsonObject.builder()
                        .put("item", list.items[i])
                        .putAll(list.outcomes[i])
                        .build());
            }
        }
        String bindId = String.valueOf(list.header.text("bindId"));
        JsonObject.Builder data = JsonObject.builder()
                .put("bindId", bindId)
                .put(
                        "results",
                        JsonArray.copyOf(Stream.of(list.outcomes)
                                .map(outcome -> outcome.path("result"))
                                .toList()))
                .put("failures", JsonArray.copyOf(failures))
                .putIfPresent("carried", list.header.get("carried"));
        String key = list.id.key();
        String answerKey = list.header.text("answerKey");
        if (answerKey != null) {
            data.put("requestKey", key);
        }
        Emission fact = Emission.fact(
                answerKey == null ? key : answerKey, String.valueOf(list.header.text("writes")), data.build());
        effects.handOver(fact.payload());
        effects.emit(
                DefinitionId.bind(bindId),
                list.header.path("offset").asLong(),
                partition.get().route(key, fact));
    }

    void rename(String bindId, String next) {
        for (Pending list : lists.values()) {
            if (bindId.equals(list.header.text("bindId"))) {
                list.grow(-list.header.footprint());
                list.header = list.header.with("bindId", next);
                list.grow(list.header.footprint());
            }
        }
    }

    /** Drops the list of the request with this id, if that is an item's. */
    void dropListOf(CorrelationId request) {
        Optional.ofNullable(Items.placeOf(request.uid()))
                .map(place -> lists.remove(new CorrelationId(request.key(), place.header())))
                .ifPresent(list -> list.grow(-list.footprint));
    }

    long footprintOn(@Nullable String key) {
        return bytesByKey.getOrDefault(key, 0L);
    }

    Rows cut() {
        return Rows.concat(lists.values().stream().map(ItemResults::cut).toList());
    }

    private static Rows cut(Pending list) {
        JsonObject header = list.header;
        Json[] items = list.items.clone();
        JsonObject[] outcomes = list.outcomes.clone();
        return sink -> {
            sink.accept(Row.of("list", list.id.key(), header));
            for (int i = 0; i < items.length; i++) {
                sink.accept(Row.of("item", list.id.key(), list.id.uid(), i, items[i], outcomes[i]));
            }
        };
    }

    void restore(Row row) {
        if (row.tag().equals("list")) {
            Pending list = new Pending(row.textOrNull(1), row.get(2).asObject(), (int)
                    row.get(2).path("count").asLong());
            lists.put(list.id, list);
        } else {
            requireNonNull(lists.get(new CorrelationId(row.textOrNull(1), row.text(2))))
                    .set((int) row.number(3), row.get(4), row.get(5).asObject());
        }
    }
}
