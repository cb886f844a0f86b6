package dev.bowline.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.Credential;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest {
    @Test
    void structuredContentComesBeforeText() {
        JsonObject sum = JsonObject.of("sum", 3);
        assertThat(answer(Shop.text("It is 3.").with("structuredContent", sum))).isEqualTo(Answer.result(sum));
    }

    @Test
    void textStaysTextThoughItLooksLikeJson() {
        assertThat(answer(Shop.text("{\"a\": 1}"))).isEqualTo(Answer.result("{\"a\": 1}"));
    }

    @Test
    void whatIsNotTextIsOnlyNamed() {
        assertThat(answer(Json.parse("""
                        {"content": [
                          {"type": "text", "text": "Here:"},
                          {"type": "image", "mimeType": "image/png", "data": "AAAA"},
                          {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"},
                          {"type": "resource_link", "name": "a", "uri": "shop:a"},
                          {"type": "resource", "resource": {"uri": "shop:b", "blob": "AAAA"}},
                          {"type": "resource", "resource": {"uri": "shop:c", "text": "Dear Zoë"}}]}"""))).isEqualTo(Answer.result("""
                        Here:
                        [image: image/png]
                        [audio: audio/wav]
                        [link: shop:a]
                        [resource: shop:b]
                        [resource: shop:c]
                        Dear Zoë"""));
    }

    @Test
    void anErrorGivesWhateverReasonItHasWithoutEvenAShortSecret() {
        JsonObject error = JsonObject.of("isError", true);
        assertThat(answer(Shop.text("hush is wrong").with("isError", true)))
                .isEqualTo(Answer.failed(Cause.ERROR, "[secret] is wrong"));
        assertThat(answer(error.with("structuredContent", JsonObject.of("code", 7))))
                .isEqualTo(Answer.failed(Cause.ERROR, "{\"code\":7}"));
        assertThat(answer(error)).isEqualTo(Answer.failed(Cause.ERROR, "the tool failed and gave no reason"));
    }

    @Test
    void aLongResultIsCutBetweenCharacters() {
        String start = "a".repeat(Results.CHARACTERS_MAX - 1);
        assertThat(answer(Shop.text(start + "b"))).isEqualTo(Answer.result(start + "b"));
        assertThat(answer(Shop.text(start + "🧶"))).isEqualTo(Answer.result(start + "\n[2 more characters were cut]"));
        assertThat(answer(JsonObject.of("structuredContent", JsonObject.of("a", start))))
                .isEqualTo(Answer.result("{\"a\":\"" + start.substring(5) + "\n[7 more characters were cut]"));
    }

    private static Answer answer(Json result) {
        return Results.of(
                Shop.read(result, CallToolResult.class), new Codec(List.of(Credential.in("KEY", name -> "hush"))));
    }
}
