package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChatRepliesTest {
    private static final JsonObject REQUEST = json("{'uid':'shop#7','messages':[]}");
    private static final JsonObject RESUME = json(
            "{'tools':[{'name':'total','parameters':{'type':'object','properties':{'n':{'type':'number'},'rows':{'items':{'properties':{'a':{}}}},'free':{'properties':{},'additionalProperties':true}}}}]}");

    private static JsonObject json(String text) {
        return Json.parse(text.replace('\'', '"')).asObject();
    }

    private static JsonObject fieldsOf(String reply) {
        return ChatReplies.fieldsOf(json(reply), REQUEST, RESUME);
    }

    @Test
    void givesEachCallAnIdOfItsOwn() {
        Json calls = fieldsOf(
                        "{'calls':[{'id':'call_7_2','name':'total'},{'name':'total'},{'id':'call_7_2','name':'total'}]}")
                .path("calls");

        assertThat(calls.asArray().stream().map(call -> call.path("id").asString()))
                .containsExactly("call_7_2", "call_7_3", "call_7_4");
        assertThat(calls.asArray()).allMatch(call -> call.path("error").isNull());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'name':'sum','args':{}}           | The tools are [total]
            {'name':'total','args':{'n':1,'unit':'JPY'}} | args has no property
            {'name':'total','args':{'rows':[{'a':1},{'b':1}]}} | args/rows/1 has no property
            {'args':{}}                        | there is no tool named
            {'name':'total','args':'{n: 1'}    | not a JSON object: {n: 1
            {'name':'total','args':[1]}        | not a JSON object: [1]
            {'name':'total','args':{'n':'1'}}  | do not fit: args/n
            """)
    void marksACallThatMustNotBeMadeAndNoOther(String call, String error) {
        Json calls = fieldsOf("{'calls':[" + call + ",{'name':'total','args':{'n':1,'free':{'any':1}}}]}")
                .path("calls");

        assertThat(calls.asArray().get(0).path("error").asString()).contains(error);
        assertThat(calls.asArray().get(1).asObject().has("error")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {}                | needs an answer or calls
            {'calls':[]}      | needs an answer or calls
            {'answer':' '}    | not blank
            {'answer':{'a':1}} | must be text
            """)
    void refusesAReplyThatCannotEndOrContinueTheTurn(String reply, String reason) {
        assertThatThrownBy(() -> fieldsOf(reply)).hasMessageContaining(reason);
    }

    @Test
    void refusesTooManyCalls() {
        String calls = String.join(",", Collections.nCopies(65, "{'name':'total'}"));

        assertThatThrownBy(() -> fieldsOf("{'calls':[" + calls + "]}")).hasMessageContaining("limit of 64");
    }

    @Test
    void checksOnlyTheFinalAnswerAgainstTheSchema() {
        JsonObject request = REQUEST.with("schema", json("{'type':'object','required':['n']}"));

        assertThat(ChatReplies.fieldsOf(json("{'answer':{'n':1},'usage':{'input':5},'echo':'e'}"), request, RESUME))
                .isEqualTo(json("{'answer':{'n':1},'usage':{'input':5,'output':0},'echo':'e'}"));
        assertThat(ChatReplies.fieldsOf(json("{'calls':[{'name':'total'}],'text':'wait'}"), request, RESUME)
                        .text("text"))
                .isEqualTo("wait");
        assertThatThrownBy(() -> ChatReplies.fieldsOf(json("{'answer':{}}"), request, RESUME))
                .hasMessageContaining("does not fit its schema");
    }
}
