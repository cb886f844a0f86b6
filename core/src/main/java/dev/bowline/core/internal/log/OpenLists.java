package dev.bowline.core.internal.log;

import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.internal.definition.Scope;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lists whose {@linkplain Items items} are being asked for, each from its header until its one fact. */
final class OpenLists {
    /**
     * @param scope what its items' requests share
     * @param origin that of all which follows from its fact, whichever item is answered last; see {@link Origins}
     */
    record OpenList(CorrelationId id, int count, JsonObject scope, long origin) {
        Stream<Uid> items() {
            return IntStream.range(0, count).mapToObj(index -> new Uid(Items.uidOf(id.uid(), index), false));
        }
    }

    private static final int LIST_BYTES = 200;

    private final KeyedTable<String, OpenList> lists;

    /** By offset, this wave's headers and the outcomes of items. One of them is the cause of a list's fact. */
    private final Map<Long, OpenList> stepsInWave = new HashMap<>();

    OpenLists(StateSize size) {
        this.lists = new KeyedTable<>(size, list -> LIST_BYTES + list.scope().footprint());
    }

    void begin(Tuple header, long origin) {
        JsonObject data = header.fact().data();
        Items.countIn(data).ifPresent(count -> {
            CorrelationId id = CorrelationId.in(header.key(), header.fact());
            OpenList list =
                    new OpenList(id, count, Scope.ofRequest(id.key(), data).entries(), origin);
            add(list);
            stepsInWave.put(header.offset(), list);
        });
    }

    private void add(OpenList list) {
        lists.remove(list.id().key(), list.id().uid());
        lists.add(list.id().key(), list.id().uid(), list);
    }

    /** The list of which the request is an item, if that is still open. */
    @Nullable
    OpenList of(OpenRequest request) {
        Items.Place place = lists.size() == 0 ? null : Items.placeOf(request.uid());
        return place == null ? null : lists.get(request.key(), place.header());
    }

    /** The tuple at this offset is about the request. */
    void mention(OpenRequest request, long offset) {
        Optional.ofNullable(of(request)).ifPresent(list -> stepsInWave.put(offset, list));
    }

    /** Takes a fact that a bind wrote, and gives the list that it ends, if it ends one. */
    @Nullable
    OpenList endWith(Entry written) {
        OpenList list = stepsInWave.isEmpty() ? null : stepsInWave.get(written.cause());
        return list != null && Items.isFactOfList(written.tuple().emission())
                ? lists.remove(list.id().key(), list.id().uid())
                : null;
    }

    void forget(@Nullable String key) {
        lists.on(key).forEach(list -> lists.remove(key, list.id().uid()));
    }

    void endWave() {
        stepsInWave.clear();
    }

    long footprintOn(@Nullable String key) {
        return lists.footprintOn(key);
    }

    Rows cut() {
        return Rows.of(
                lists.all(),
                list -> Row.of("scope", list.id().key(), list.id().uid(), list.count(), list.scope(), list.origin()));
    }

    void restore(Row row) {
        CorrelationId id = new CorrelationId(row.textOrNull(1), row.text(2));
        add(new OpenList(id, (int) row.number(3), row.get(4).asObject(), row.number(5)));
    }
}
