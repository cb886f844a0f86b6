package dev.bowline.core.internal.agent;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays the user, the model and the approver of an agent named {@code shop}, on one key of a bench. */
record Shop(Bench bench, String key) {
    static final String TOOLS = "{'name':'total','service':{'compute':'1'}},"
            + "{'name':'refund','service':{'function':'refund'},'approve':true}";

    static Emission agent(String wind, String tools) {
        return definition(
                Kind.KNOT_DEFINED,
                "{'id':'shop','strategy':'agent','config':{'wind':{'collect':[{'as':'user','match_type':'said','field':'text'}]"
                        + wind + "},'condition':{'instruction':'Help.','tools':[" + tools + "]}}}");
    }

    static Shop with(String wind) {
        return new Shop(new Bench(agent(wind, TOOLS)), "k");
    }

    List<String> say(String text) {
        return bench.submit(Emission.fact(key, "said", JsonObject.of("text", text)));
    }

    List<String> answer(String text) {
        return reply(JsonObject.of("answer", text));
    }

    List<String> call(String... tools) {
        return reply(JsonObject.of(
                "calls",
                JsonArray.copyOf(IntStream.range(0, tools.length)
                        .mapToObj(i -> json("{'id':'c" + i + "','name':'" + tools[i] + "','args':{'n':" + i + "}}"))
                        .toList())));
    }

    List<String> reply(JsonObject fields) {
        OpenRequest request = modelCall();
        JsonObject data = request.correlation()
                .putAll(fields)
                .put("usage", json("{'input':10,'output':1}"))
                .build();
        return bench.submit(
                new Submission.FinalAnswer(request, List.of(Emission.fact(key, FactTypes.INFERENCE_RESPONSE, data))));
    }

    List<String> judge(String uid, String verdict) {
        return bench.submit(new Submission.Response(
                new CorrelationId(key, uid),
                json(verdict),
                request -> List.of(Emission.fact(
                        key,
                        request.writes(),
                        request.correlation().put("result", json(verdict)).build()))));
    }

    List<OpenRequest> open() {
        return bench.ledger().requestsOn(key).stream().map(wait -> wait.value()).toList();
    }

    OpenRequest modelCall() {
        return open().stream().filter(OpenRequest::isInference).findFirst().orElseThrow();
    }

    /** What the model would be given for its open call, were the machine to start now. */
    JsonObject given() {
        return bench.ledger().afterRestart().stream()
                .map(Change.Opened.class::cast)
                .filter(opened -> opened.request().offset() == modelCall().offset())
                .findFirst()
                .orElseThrow()
                .resume();
    }

    List<Json> messages() {
        return Stream.concat(given().path("earlier").asArray().stream(), Stream.of(given().path("turn")))
                .flatMap(turn -> turn.asArray().stream())
                .toList();
    }

    List<String> transcript() {
        return messages().stream()
                .map(message -> message.path("role").asString() + ": "
                        + message.path("text").asString())
                .toList();
    }
}
