package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.http.javadsl.model.ContentTypes;
import org.apache.pekko.http.javadsl.model.HttpEntities;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.HttpResponse;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a connection and its streams do when memory is short or a client stalls, on a clock that the test moves. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectionTest {
    private static final ActorSystem SYSTEM = ActorSystem.create();
    private static final ByteString PIECE = ByteString.fromArray(new byte[32 << 10]);

    private final AtomicLong nanos = new AtomicLong();
    private final Room room = new Room("body", "buy more", 1 << 20, 1 << 20, nanos::get);
    private final Connection connection = new Connection(room, nanos::get);

    @AfterAll
    static void stop() {
        SYSTEM.terminate();
    }

    private CompletableFuture<HttpResponse> awaitBody() throws Exception {
        HttpRequest request = HttpRequest.POST("/")
                .withEntity(HttpEntities.createChunked(ContentTypes.APPLICATION_JSON, Source.never()));
        return connection
                .serve(
                        request,
                        seen -> seen.entity().getDataBytes().run(SYSTEM).thenApply(done -> HttpResponse.create()))
                .toCompletableFuture();
    }

    private void sweepAfter(Duration time) {
        nanos.addAndGet(time.toNanos());
        connection.sweep();
    }

    @Test
    void aChunkIsCountedBeforeItIsWhole() throws Exception {
        CompletableFuture<HttpResponse> answer = awaitBody();

        long admitted =
                LongStream.range(0, 100).filter(n -> connection.admits(PIECE)).count();
        RoomTest.assertRefused(429, () -> room.claim().add(1 << 19));
        sweepAfter(Connection.DRAIN);

        assertThat(admitted).isEqualTo(16);
        assertThatThrownBy(answer::join).hasMessageContaining("needs more than 1.0 MiB");
        connection.ended();
        room.claim().add(1 << 19);
    }

    @Test
    void aBodyMayPauseButNotForLong() throws Exception {
        CompletableFuture<HttpResponse> answer = awaitBody();

        sweepAfter(Connection.PAUSE_MAX.minusMillis(1));
        assertThat(connection.admits(PIECE)).isTrue();
        sweepAfter(Connection.PAUSE_MAX);
        assertThat(connection.admits(PIECE)).isFalse();
        connection.sweep();

        assertThatThrownBy(answer::join).hasMessageContaining("nothing of the request arrived for 10 s");
    }

    @Test
    void aStreamThatFindsNoRoomForATupleWaitsAndMissesNothing() {
        List<Tuple> log = LongStream.range(0, 5)
                .mapToObj(n -> Emission.fact("k", "t", JsonObject.of("v", "x".repeat(n == 2 ? 500_000 : 1)))
                        .at(n))
                .toList();
        Room.Claim other = room.claim();
        other.add(1 << 20);
        AtomicInteger opened = new AtomicInteger();

        CompletionStage<ByteString> text = new TupleText(room, false, 4, from -> {
                    opened.incrementAndGet();
                    return Source.from(log.subList((int) from, 5)).watchTermination((mat, end) -> {
                        end.whenComplete((done, failure) -> other.close());
                        return mat;
                    });
                })
                .from(0)
                .runFold(ByteString.emptyByteString(), ByteString::concat, SYSTEM);

        assertThat(text.toCompletableFuture()
                        .join()
                        .utf8String()
                        .lines()
                        .map(Json::parse)
                        .map(Tuple::fromJson))
                .containsExactlyElementsOf(log.subList(0, 4));
        assertThat(opened).hasValue(2);
    }
}
