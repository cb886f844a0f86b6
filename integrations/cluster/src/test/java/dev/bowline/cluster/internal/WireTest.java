package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Health;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.Lineage;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.TextEvent;
import dev.bowline.membrane.internal.TextCursor;
import dev.bowline.persistence.Trim;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WireTest {
    /** JSON's equality ignores the order of keys and the scale of numbers, so the tests compare text as well. */
    private static final JsonObject EXACT = Json.parse(
                    "{\"z\": 19.990, \"a\": 123456789012345678901234567890, \"tiny\": 1E-1000, \"whole\": 1002.0, \"none\": null, \"é\": [\"𝄞\"]}")
            .asObject();

    private static final Instant TIME = Instant.parse("2031-02-03T04:05:06.007Z");
    private static final Trace TRACE = new Trace(Map.of("traceparent", "00-1-2-01"));
    private static final Bookmark MARK = new Bookmark("file", Long.MAX_VALUE, EXACT);
    private static final Reading.Clew CLEW = new Reading.Clew(
            "paid", "a", List.of("order"), List.of(new Reading.Slot("payment", "paid")), "payment != null", true);
    private static final Reading.Barrier BARRIER = new Reading.Barrier(
            "ship", null, List.of("sale"), List.of(new Reading.Awaited("stock", "stocked", List.of("stock.seen"))));
    private static final Reading.Unanswered REQUEST =
            new Reading.Unanswered("a", "ship#1", 7, "the function ship", 2, Reading.Status.UNCLAIMED);
    private static final Reading.Failure FAILURE =
            new Reading.Failure("a", 9, "service.failed", "ship#1", "no van", true);
    private static final Waiting PAGE = new Waiting(
            List.of(
                    new Waiting.Item("a", Waiting.Kind.CLEW, "paid", TIME, "1", CLEW),
                    new Waiting.Item(null, Waiting.Kind.BARRIER, "ship", TIME, "2", BARRIER),
                    new Waiting.Item("a", Waiting.Kind.REQUEST, "ship", TIME, "3", REQUEST),
                    new Waiting.Item("a", Waiting.Kind.FAILURE, "ship", TIME, "4", FAILURE)),
            "4");
    private static final KeyState STATE = new KeyState(
            Map.of("paid", EXACT),
            Map.of("paid", Map.of("received", 3)),
            Map.of("ship", EXACT),
            List.of(new KeyState.Timer("paid", TIME)),
            List.of(new Reading.Schedule("a", "due", "0 2 * * *", "UTC", TIME)),
            List.of(REQUEST),
            List.of(FAILURE),
            true);

    private static final List<Reply> REPLIES = List.of(
            new Receipt(1L << 40, 2),
            new Reply.Refused("too deep"),
            Operation.WriteBatch.POSTPONED,
            new Reply.Unknown("the disk is full"));

    private static Operation.WriteBatch batchOf(Operation.Write... writes) {
        return new Operation.WriteBatch(
                "node",
                Stream.of(writes).map(write -> new Operation.Taken(TIME, write)).toList());
    }

    record Exchange<R>(Operation<R> operation, R result) {}

    static Stream<Exchange<?>> exchanges() {
        List<Emission> emissions = List.of(Emission.fact("a", "seen", EXACT), Emission.fact(null, "seen", EXACT));
        Overview.Defined defined = new Overview.Defined(
                DefinitionId.bind("ship"), EXACT, true, 3, Entry.NONE, Map.of(Waiting.Kind.REQUEST, 1), 2);
        return Stream.of(
                new Exchange<>(
                        batchOf(
                                new Operation.Append(new Submission.Emissions(emissions, "id", MARK, TRACE)),
                                new Operation.Append(new Submission.Emissions(List.of(), null, null)),
                                new Operation.Intervene("id", new Intervention.Respond("a", "ask#1", EXACT)),
                                new Operation.Intervene(null, new Intervention.Respond(null, "ask#1", JsonNull.NULL)),
                                new Operation.Intervene(null, new Intervention.Cancel(null)),
                                new Operation.Intervene("id", new Intervention.Forget("a")),
                                new Operation.Intervene("id", new Intervention.Retry("a", "ship#1")),
                                new Operation.Intervene(null, new Intervention.Dismiss("a", 1L << 40))),
                        REPLIES),
                new Exchange<>(
                        new Operation.Deliver(
                                3,
                                9,
                                List.of(new Forward(
                                        1, 8, 1L << 40, null, emissions.get(0), -5, new Lineage(-7, 1, 2, 3), TRACE))),
                        1),
                new Exchange<>(new Operation.SetBookmark(MARK, true), MARK),
                new Exchange<>(
                        new Operation.FeedBatch(
                                MARK,
                                List.of(new Feed.Item(1L << 40, TIME, emissions, TRACE)),
                                Long.MAX_VALUE,
                                Instant.MAX),
                        new Operation.BatchResult(7, 1, false, true, "too large")),
                new Exchange<>(new Operation.RenewHolds("bowline:feed/f", 0), 3),
                new Exchange<>(new Operation.AwaitForwarded("a", Long.MAX_VALUE), new Operation.Forwarded(7, 2)),
                new Exchange<>(new Operation.TrimLog(TIME, true), new Trim(1, 1L << 40, 2, 3, List.of("mailer"))),
                new Exchange<>(new Operation.TrimLog(Instant.MIN, false), new Trim(0, 0, 0, 0, List.of())),
                new Exchange<>(new Operation.CheckId("id", Long.MIN_VALUE), ""),
                new Exchange<>(
                        new Operation.ReadHealth(),
                        new Health(List.of(new Health.Log("m~1", Health.Status.READY, null)))),
                new Exchange<>(new Operation.ReadState("a"), STATE),
                new Exchange<>(new Operation.AwaitQuiescence(null), new Quiescence(List.of("no credential"))),
                new Exchange<>(
                        new Operation.Explain("a", 9),
                        new Reading(
                                12,
                                List.of(new Reading.Activity("ship", false, 3, 2, 1, null, 4)),
                                List.of(CLEW),
                                List.of(BARRIER),
                                List.of(REQUEST),
                                List.of(
                                        new Reading.Deadline("paid", "a", 4, "1h", null),
                                        new Reading.Deadline("due", "a", 5, null, TIME)),
                                List.of(new Reading.Schedule("a", "due", "0 2 * * *", "UTC", null)),
                                List.of(FAILURE),
                                List.of(new Reading.Note(null, 5, "a note")),
                                Map.of("clews", 7),
                                3,
                                true)),
                new Exchange<>(
                        new Operation.ReadOverview("a"),
                        new Overview(12, List.of(defined), Map.of("seen", 2L), PAGE, STATE)),
                new Exchange<>(
                        new Operation.ReadOverview(null),
                        new Overview(0, List.of(), Map.of(), new Waiting(List.of(), null), null)),
                new Exchange<>(
                        new Operation.ListWaiting(new Waiting.Query(
                                "ship",
                                Waiting.Kind.FAILURE,
                                "a",
                                Duration.ofDays(400).plusNanos(1),
                                4,
                                "0")),
                        PAGE),
                new Exchange<>(new Operation.ListWaiting(Waiting.Query.ALL), new Waiting(List.of(), null)),
                new Exchange<>(new Operation.ListBookmarks(), List.of(MARK)),
                new Exchange<>(new Operation.ListBookmarks(), List.of()),
                new Exchange<>(
                        new Operation.AwaitText("a", TextCursor.START),
                        new TextCursor.Step(
                                List.of(new TextEvent(TextEvent.Kind.TEXT, "chat", "chat#1", "𝄞")),
                                new TextCursor(true, List.of(new TextCursor.Mark(7, "chat", "chat#1", 2, 2, true))))),
                new Exchange<>(new Operation.ReadHead(), new Head(3, 12)),
                new Exchange<>(new Operation.AwaitHeadAfter(2), new Head(3, 12)));
    }

    @ParameterizedTest
    @MethodSource("exchanges")
    void anOperationAndItsResultArriveAsTheyLeft(Exchange<?> exchange) {
        Operation<?> operation = Wire.operation(asText(Wire.write(exchange.operation())));
        Verdict verdict = Verdict.fromJson(asText(new Verdict.Done(Wire.writeResult(exchange.result())).toJson(1)));
        Object result = Wire.result(operation, ((Verdict.Done) verdict).value());

        assertThat(result)
                .isEqualTo(exchange.result())
                .hasToString(exchange.result().toString());
        assertThat(operation)
                .isEqualTo(exchange.operation())
                .hasToString(exchange.operation().toString());
    }

    private static JsonObject asText(JsonObject message) {
        return Json.parse(message.toString()).asObject();
    }

    @Test
    void thoseExchangesHaveEveryOperationReplyAndDetail() {
        assertThat(exchanges().<Class<?>>map(exchange -> exchange.operation().getClass()))
                .hasSameElementsAs(recordsOf(Operation.class)
                        // Writes travel in a batch, and the last two never leave their node.
                        .filter(type -> !Operation.Write.class.isAssignableFrom(type)
                                && type != Operation.AppendEach.class
                                && type != Operation.ReportProgress.class
                                && type != Operation.ReconsiderProgramme.class)
                        .toList());
        assertThat(REPLIES.stream().<Class<?>>map(Object::getClass))
                .containsAll(recordsOf(Reply.class).toList());
        assertThat(PAGE.items().stream().<Class<?>>map(item -> item.detail().getClass()))
                .hasSameElementsAs(recordsOf(Waiting.Detail.class).toList());
    }

    private static Stream<Class<?>> recordsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(WireTest::recordsOf)
                : Stream.of(type);
    }

    @Test
    void aPartitionThatHasEndedHereInvitesAnotherTry() {
        Json reply = Wire.writeResult(new Reply.Refused("it is stopping", true));

        assertThat(Wire.result(batchOf(), JsonArray.of(reply))).containsExactly(new Reply.Overloaded());
    }

    @Test
    void aRowThatIsCutShortIsRefused() {
        assertThatThrownBy(() -> Wire.result(batchOf(), Json.parse("[[\"receipt\", 7]]")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("expected at least 3 values but found 2");
    }

    @Test
    void aNullAmongResultsIsRefused() {
        assertThatThrownBy(() -> Wire.result(new Operation.ListBookmarks(), Json.parse("[null]")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void anOperationOfALaterReleaseIsNamed() {
        assertThatThrownBy(() -> Wire.operation(JsonObject.of("operation", "Trim", "argument", JsonObject.EMPTY)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("no operation Trim");
    }

    @Test
    void anAnswerThatIsTooLargeToCrossIsRefusedForGood() {
        Json megabyte = Json.of("x".repeat(1 << 20));

        assertThat(CallHandler.bounded(megabyte)).isSameAs(megabyte);
        Throwable refusal =
                catchThrowable(() -> CallHandler.bounded(JsonArray.copyOf(Collections.nCopies(65, megabyte))));
        assertThat(refusal).hasMessageContaining("at most may cross the cluster");
        assertThat(Verdict.of(refusal).mayPass()).isFalse();
    }
}
