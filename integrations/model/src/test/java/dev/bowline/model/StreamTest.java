package dev.bowline.model;

import static dev.bowline.model.Chunks.DONE;
import static dev.bowline.model.Chunks.arguments;
import static dev.bowline.model.Chunks.call;
import static dev.bowline.model.Chunks.calls;
import static dev.bowline.model.Chunks.delta;
import static dev.bowline.model.Chunks.finish;
import static dev.bowline.model.Chunks.text;
import static dev.bowline.model.Chunks.toolCall;
import static dev.bowline.model.Chunks.usage;
import static dev.bowline.model.ModelControllerTest.assertFails;
import static dev.bowline.model.Requests.CHAT;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Agents' calls whose replies are streamed. */
class StreamTest extends ChatFixture {
    private static final Json TWO_CALLS = Json.parse("""
            [{"name": "lookup", "args": {"order": "A1"}}, {"name": "lookup", "args": {"order": "A2"}}]""");

    @ParameterizedTest
    @EnumSource
    void passesTextOnBeforeTheReplyEnds(Way way) throws InterruptedException {
        CompletableFuture<MockServer.Wire> open =
                opensWith(delta(JsonObject.of("reasoning_content", "So.")), text("Hel"));
        CompletableFuture<Answer> answer = Requests.send(streaming(way), CHAT, context);

        assertThat(context.pieces().poll(1, MINUTES)).isEqualTo("Hel");
        assertThat(answer).isNotDone();
        open.join()
                .events(List.of(text("lo"), finish("stop"), usage(7, 2), DONE))
                .end();

        Answer.Result result = (Answer.Result) answer.join();
        assertThat(result.value().asObject().without("echo"))
                .isEqualTo(JsonObject.of("answer", "Hello", "usage", JsonObject.of("input", 7, "output", 2)));
        assertThat(result.reasoning()).isEqualTo("So.");
        assertThat(context.pieces()).containsExactly("lo");
        assertThat(tokens()).containsExactly(7.0, 2.0);
        assertThat(server.lastBody().path("stream_options")).isEqualTo(JsonObject.of("include_usage", true));
    }

    @Test
    void joinsThePiecesOfCallsThatInterleave() {
        server.streams(
                call(0, "c1", "lookup", ""),
                arguments(0, "{\"order\":"),
                call(1, "c2", "lookup", "{\"ord"),
                arguments(0, "\"A1\"}"),
                arguments(1, "er\":\"A2\"}"),
                finish("tool_calls"),
                DONE);

        Json calls = reply(streaming(Way.SETTINGS), CHAT).path("calls");

        assertThat(withoutIds(calls)).isEqualTo(TWO_CALLS);
        assertThat(calls.asArray()).map(call -> call.path("id").asString()).containsExactly("c1", "c2");
    }

    @ParameterizedTest
    @CsvSource({"c1, c2,", "c1, c2, 0", ",,", ",, 0", "'', '', 0"})
    void tellsCallsApartThatHaveNoIndexOfTheirOwn(String first, String second, Integer index) {
        server.streams(
                calls(toolCall(first, "lookup", "{\"order\":").with("index", index)),
                calls(toolCall(first, "lookup", "\"A1\"}").with("index", index)),
                calls(toolCall(second, "lookup", "{\"order\":\"A2\"}").with("index", index)),
                calls(toolCall(second, "lookup", "").with("index", index)),
                finish("stop"));

        assertThat(withoutIds(reply(streaming(Way.SETTINGS), CHAT).path("calls")))
                .isEqualTo(TWO_CALLS);
    }

    @Test
    void joinsWhatMustBeSentBack() {
        Json signature = Json.parse("{\"google\": {\"thought_signature\": \"EjQK\"}}");
        server.streams(
                detail("{\"type\": \"reasoning.text\", \"index\": 0, \"text\": \"So \", \"format\": \"f\"}"),
                detail("{\"type\": \"reasoning.text\", \"index\": 0, \"text\": \"then.\", \"format\": \"f\"}"),
                detail("{\"type\": \"reasoning.text\", \"index\": 0, \"signature\": \"EqQB\"}"),
                detail("{\"type\": \"reasoning.encrypted\", \"index\": 0, \"data\": \"a\"}"),
                detail("{\"type\": \"reasoning.encrypted\", \"index\": 0, \"data\": \"b\"}"),
                delta(JsonObject.of("reasoning_content", "", "content", null)),
                calls(toolCall("c1", "lookup", "{}").with("extra_content", signature)),
                finish("tool_calls"));

        assertThat(reply(streaming(Way.SETTINGS), CHAT).path("echo")).isEqualTo(Json.parse("""
                {"host": "127.0.0.1", "calls": [{"extra_content": %s}], "message": {"reasoning_content": "", "reasoning_details": [
                  {"type": "reasoning.text", "index": 0, "text": "So then.", "format": "f", "signature": "EqQB"},
                  {"type": "reasoning.encrypted", "index": 0, "data": "a"},
                  {"type": "reasoning.encrypted", "index": 0, "data": "b"}]}}""".formatted(signature)));
    }

    @Test
    void readsContentInParts() {
        server.streams(
                delta(
                        Json.parse(
                                "{\"content\": [{\"type\": \"thinking\", \"thinking\": [{\"type\": \"text\", \"text\": \"So\"}]}]}")),
                delta(
                        Json.parse(
                                "{\"content\": [{\"type\": \"thinking\", \"thinking\": \".\"}, {\"type\": \"text\", \"text\": \"Hel\"}]}")),
                text("lo"),
                finish("stop"));

        assertThat(ask(streaming(Way.SETTINGS), CHAT))
                .isEqualTo(Answer.reply("Hello").withReasoning("So."));
        assertThat(context.pieces()).containsExactly("Hel", "lo");
    }

    @ParameterizedTest
    @EnumSource
    void aStreamThatEndsEarlyIsNeverAnAnswer(Way way) {
        Controller controller = streaming(way);
        List<Json> start = List.of(text("Half a"), call(0, "c1", "lookup", ""));
        Json error = Json.parse("{\"error\": {\"type\": \"invalid_request_error\", \"message\": \"Gone\"}}");

        for (MockServer.Script ending : List.<MockServer.Script>of(
                (body, wire) -> wire.events(start).cut(),
                (body, wire) -> wire.events(start).end(),
                (body, wire) -> wire.events(start).events(List.of(DONE)).end(),
                (body, wire) -> wire.events(start).events(List.of(error, DONE)).end(),
                (body, wire) ->
                        wire.events(start).events(List.of(finish("error"))).end(),
                (body, wire) -> wire.events(List.of()).cut())) {
            server.follows(ending);
            assertFails(ask(controller, CHAT), Cause.ERROR, Duration.ZERO, "");
        }
    }

    @Test
    void aChunkThatIsLostSpoilsTheRest() {
        server.streams(text("Do "), "{\"choices\": [{\"del", text("pay."), finish("stop"), DONE);

        assertFails(ask(streaming(Way.SETTINGS), CHAT), Cause.ERROR, Duration.ZERO, "no finish reason");
    }

    @ParameterizedTest
    @EnumSource
    void theFinishReasonDecidesAsInAWholeReply(Way way) {
        server.streams(call(0, "c1", "lookup", ""), finish("length"), usage(7, 2), DONE);
        assertFails(ask(streaming(way), CHAT), Cause.LIMIT, null, "token limit");
        assertThat(tokens()).containsExactly(7.0, 2.0);

        server.streams(text("Yes."), finish("eos"), DONE);
        assertThat(ask(streaming(way), CHAT)).isEqualTo(Answer.reply("Yes."));
    }

    @Test
    void anErrorIsClassedByItsCodeUntilTheModelHasBegun() {
        Controller controller = streaming(Way.SETTINGS);

        server.streams("{\"error\": {\"code\": 400, \"message\": \"Too long\"}}");
        assertFails(ask(controller, CHAT), Cause.ERROR, null, "Too long");
        server.streams(text("So"), "{\"error\": {\"code\": 400, \"message\": \"Choked on " + KEY + "\"}}");
        assertFails(ask(controller, CHAT), Cause.ERROR, Duration.ZERO, "Choked on [secret]");
        server.streams(text("So"), "{\"error\": {\"code\": \"content_filter\"}}");
        assertFails(ask(controller, CHAT), Cause.INVALID, null, "filtered");
        server.streams(delta(JsonObject.of("refusal", "No.")), finish("stop"));
        assertFails(ask(controller, CHAT), Cause.INVALID, null, "declined");
        server.responds(429, "data: slow down\n\n", Map.of("Retry-After", "17"));
        assertFails(ask(controller, CHAT), Cause.ERROR, Duration.ofSeconds(17), "slow down");
    }

    @Test
    void aKeyThatComesInPiecesIsCutFromTheAnswer() {
        server.streams(text(KEY.substring(0, 9)), text(KEY.substring(9)), finish("stop"));

        assertThat(ask(streaming(Way.SETTINGS), CHAT)).isEqualTo(Answer.reply("[secret]"));
    }

    @Test
    void aFinishedReplyStandsWhateverBecomesOfTheConnection() {
        server.follows((body, wire) ->
                wire.events(List.of(text("Yes."), finish("stop"))).cut());
        assertThat(ask(streaming(Way.SETTINGS), CHAT)).isEqualTo(Answer.reply("Yes."));

        server.follows((body, wire) -> wire.events(List.of(text("Yes."), finish("stop"), DONE)));
        assertThat(ask(streaming(Way.SETTINGS), CHAT)).isEqualTo(Answer.reply("Yes."));
    }

    @Test
    void aServerMayReplyWholeWhenAskedForAStream() {
        server.says("<think>Hm.</think>Hello");

        assertThat(reply(streaming(Way.SETTINGS), CHAT)).isEqualTo(JsonObject.of("answer", "Hello"));
        assertThat(server.lastBody().path("stream").asBoolean()).isTrue();
        assertThat(context.pieces()).containsExactly("Hello");
    }

    @Test
    void onlyAgentsCallsAreStreamedAndFollowed() {
        server.says("Yes.");
        ask(streaming(Way.SETTINGS), Requests.TEXT);
        assertThat(server.lastBody().path("stream").asBoolean()).isFalse();

        server.streams(text("Yes."), finish("stop"), DONE);
        assertThat(ask(streaming(Way.CODE), Requests.TEXT)).isEqualTo(Answer.result("Yes."));
        assertThat(context.pieces()).isEmpty();
    }

    @Test
    void stopsAskingForUsageWhereThatIsRefused() {
        Controller controller = streaming(Way.SETTINGS);
        server.follows((body, wire) -> wire.whole(400, "Too long: " + body, Map.of()));
        assertFails(ask(controller, CHAT), Cause.ERROR, null, "Too long");
        server.responds(422, """
                {"object": "error", "message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}}""", Map.of());

        assertFails(ask(controller, CHAT), Cause.ERROR, Duration.ZERO, "stream_options");
        assertFails(ask(controller, CHAT), Cause.ERROR, null, "HTTP 422");
        assertThat(server.lastBody().asObject().has("stream_options")).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void cancellingHangsUp(Way way) throws InterruptedException {
        CompletableFuture<MockServer.Wire> open = opensWith(text("Hel"));
        CompletableFuture<Answer> answer = Requests.send(streaming(way), CHAT, context);
        assertThat(context.pieces().poll(1, MINUTES)).isEqualTo("Hel");

        answer.cancel(false);

        // No socket buffers this much.
        List<Json> more = List.of(delta(JsonObject.of("padding", "x".repeat(1 << 16))));
        assertThatThrownBy(() -> Stream.generate(open::join).limit(2000).forEach(wire -> wire.events(more)))
                .isInstanceOf(UncheckedIOException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' Hello,  you 🙂 '
            <think>Greet <b>them</b>.</think> Hello
            ' <thinking>So.</thinking> [THINK]Then.[/THINK]<thought></thought>Hello <think>x</think>'
            </think>Hello
            <think>Never closed
            <thing> [THIN] stays
            <thi
            """)
    void followersGetTheAnswerAndNoThoughtHoweverTheTextIsSplit(String text) {
        String answer = Thought.in(text, false).answer();
        for (int size = 1; size <= text.length(); size++) {
            List<String> pieces = new ArrayList<>();
            LiveText live = new LiveText(pieces::add);
            for (int at = 0; at < text.length(); at += size) {
                live.add(text.substring(at, Math.min(at + size, text.length())));
            }
            live.end(answer);

            assertThat(String.join("", pieces)).isEqualTo(answer);
            assertThat(pieces).noneMatch(piece -> Character.isLowSurrogate(piece.charAt(0)));
        }
    }

    private CompletableFuture<MockServer.Wire> opensWith(Json... chunks) {
        CompletableFuture<MockServer.Wire> open = new CompletableFuture<>();
        server.follows((body, wire) -> open.complete(wire.events(List.of(chunks))));
        return open;
    }

    private static Json detail(String piece) {
        return delta(JsonObject.of("reasoning_details", List.of(Json.parse(piece))));
    }

    private static Json withoutIds(Json calls) {
        return Json.of(calls.asArray().stream()
                .map(call -> call.asObject().without("id"))
                .toList());
    }
}
