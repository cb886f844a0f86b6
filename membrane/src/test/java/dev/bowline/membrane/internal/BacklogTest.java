package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final Backlog backlog = new Backlog();
    private final List<PendingRequest> requests = new ArrayList<>();

    private void open(int count, int characters) {
        open(count, characters, 1000);
    }

    private void open(int count, int characters, int perCommit) {
        JsonObject data = Json.parse("{\"bindId\":\"b\",\"emit\":{\"writes\":\"done\"}}")
                .asObject()
                .with("instruction", Json.of("x".repeat(characters)));
        LogState state = new LogState(new WaitIndex(), 1, request -> JsonObject.EMPTY);
        for (int n = 0; n < count; n++) {
            Emission request = Emission.fact("key" + n, "service.request", data.with("uid", Json.of("b#" + n)));
            state.enter(
                    new Wave(new ArrayList<>(List.of(Entry.bare(request.at(n), Instant.EPOCH))), 1),
                    List.of(),
                    new CommitStamp(1 + n / perCommit, "epoch", false),
                    change -> requests.add(PendingRequest.of((Change.Opened) change)));
        }
    }

    private JsonObject dataOf(OpenRequest request) {
        return requests.get((int) request.offset()).data();
    }

    /** Reads until the backlog asks for no more, and returns the bytes of each batch. */
    private List<Long> read(int places) {
        List<Long> batches = new ArrayList<>();
        for (var asked = backlog.startReading(places); asked.isPresent(); asked = backlog.startReading(places)) {
            List<JsonObject> data = asked.get().from(this::dataOf);
            backlog.supply(asked.get(), data);
            batches.add(data.stream().mapToLong(JsonObject::footprint).sum());
        }
        return batches;
    }

    @Test
    void aBusyControllerFindsEachRequestReadBeforeItsTurn() {
        open(20_000, 2000);
        requests.forEach(backlog::add);

        List<Long> batches = new ArrayList<>();
        for (PendingRequest expected : requests) {
            batches.addAll(read(0));
            assertThat(backlog.hasNext()).isTrue();
            assertThat(backlog.take()).isEqualTo(expected);
        }

        assertThat(batches).hasSizeBetween(2, 100);
        assertThat(backlog.isIdle()).isTrue();
    }

    @Test
    void aControllerThatIsDownHasOnlyAFewReadForIt() {
        open(1000, 100_000);
        requests.forEach(pending -> backlog.add(pending.withData(null)));

        assertThat(read(0).stream().mapToLong(bytes -> bytes).sum()).isBetween(1L, 13L << 20);
    }

    @Test
    void withNoRoomOnlyTheRetriesThatCouldBeSentAreRead() {
        open(1000, 100_000);
        requests.subList(2, 1000).forEach(backlog::add);
        read(0);
        requests.subList(0, 2).forEach(pending -> backlog.add(pending.retried()));

        assertThat(backlog.hasNext()).isFalse();
        assertThat(read(0)).isEmpty();
        assertThat(read(64))
                .containsExactly(requests.get(0).footprint() + requests.get(1).footprint());
        assertThat(backlog.take().offset()).isZero();
    }

    @Test
    void aBatchReadsOnlyAFewCommits() {
        open(1000, 10, 3);
        requests.forEach(pending -> backlog.add(pending.withData(null)));

        assertThat(backlog.startReading(1).orElseThrow().requests()).hasSize(8 * 3);
    }

    @Test
    void oneReadingGoesAtATimeAndBringsNoWithdrawnRequestBack() {
        open(2, 10);
        backlog.add(requests.get(0).withData(null));
        ReadBack asked = backlog.startReading(1).orElseThrow();
        backlog.add(requests.get(1).withData(null));
        assertThat(backlog.startReading(1)).isEmpty();

        backlog.remove(0);
        backlog.remove(1);
        assertThat(backlog.isIdle()).isFalse();
        backlog.supply(asked, asked.from(this::dataOf));

        assertThat(backlog.isIdle()).isTrue();
    }
}
