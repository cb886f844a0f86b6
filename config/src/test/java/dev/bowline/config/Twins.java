package dev.bowline.config;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.Map;

/** Programmes of this repository, written again in Java. */
final class Twins {
    private Twins() {}

    static ProgrammeBuilder everything() {
        return Programme.builder("everything")
                .title("Every key")
                .closesOn("order.closed")
                .input("line", "line.added", input -> input.field("sku").ends("basket.ended"))
                .input("close", "order.closed")
                .deterministic(
                        "basket",
                        knot -> knot.resetNever()
                                .resetOn("order.closed")
                                .timeout(Duration.ofMinutes(90))
                                .collect(
                                        "lines",
                                        "line.added",
                                        rule -> rule.append().keep(50).when("data.price > 0"))
                                .collect(
                                        "total",
                                        "line.added",
                                        rule -> rule.sum("price").whereNot("gift", true))
                                .collect("ends", "basket.ended", rule -> rule.count())
                                .condition("ends > 0 && total >= 19.90"))
                .semantic(
                        "mood",
                        knot -> knot.integrateThroughWorld()
                                .lane("shop")
                                .budget(2)
                                .collect(
                                        "said",
                                        "line.added",
                                        rule -> rule.latest().field("note"))
                                .questions("Is it a gift?")
                                .thresholdGrade(0.9))
                .emit("basket", bind -> bind.on("basket").writes("basket.full").key("lines[0].customer"))
                .operator(
                        "price",
                        bind -> bind.on("basket", "cart")
                                .standingDemand("mood", "mood")
                                .gate("cart.total < 1000")
                                .gate("mood", 0.5)
                                .once(false)
                                .function("price")
                                .schemaFile("schemas/plan.json")
                                .writes("basket.priced")
                                .key("'all'")
                                .carry("total", "cart.total"))
                .operator(
                        "tax",
                        bind -> bind.on("basket")
                                .compute("activation.total * 0.2")
                                .writes("tax.due"))
                .operator(
                        "map",
                        bind -> bind.on("basket")
                                .graph(graph -> graph.file("graphs/density.json")
                                        .input("pts", "activation.lines")
                                        .output("grid", "density")
                                        .picture("map", "density")
                                        .steps(2))
                                .writes("basket.mapped"))
                .operator(
                        "plan",
                        bind -> bind.on("mood")
                                .instruction("Plan the wrapping.")
                                .via("planner")
                                .schemaFile("schemas/plan.json")
                                .unfold("steps", Twins::steps));
    }

    private static void steps(UnfoldBuilder unfold) {
        unfold.knot(
                        "step.{index}",
                        knot -> knot.budget("{item.tries}")
                                .collect("seed", "step.seeded", rule -> rule.when("data.n == {index}"))
                                .questions("{item.text}")
                                .thresholdGrade(1))
                .head("step.seeded", JsonObject.of("n", "{index}", "mood", "{scope.activation.state}"))
                .close(
                        "wrap",
                        "s{index}",
                        bind -> bind.gate("s1", 1)
                                .instruction("Wrap it.")
                                .via("caller")
                                .writes("basket.wrapped"));
    }

    static ProgrammeBuilder nestDemo() {
        return Programme.builder("demo.intent")
                .input("message", "chat.message.received", input -> input.field("message"))
                .semantic(
                        "intent.understanding",
                        knot -> knot.collect(
                                        "user_messages",
                                        "chat.message.received",
                                        rule -> rule.append().field("message"))
                                .questions("What is wanted?", "On what terms?")
                                .thresholdGrade(0.8))
                .emit("notify", bind -> bind.on("intent.understanding").writes("intent.understanding.ready"));
    }

    static ProgrammeBuilder orderJoin() {
        return Programme.builder("orders")
                .input("order", "order.placed")
                .input("payment", "payment.received")
                .input("stock", "stock.reserved")
                .deterministic(
                        "paid",
                        knot -> knot.collect("order", "order.placed")
                                .collect(
                                        "amount",
                                        "payment.received",
                                        rule -> rule.field("amount").where("status", "captured"))
                                .condition("order != null && amount != null"))
                .deterministic(
                        "reserved",
                        knot -> knot.collect("warehouse", "stock.reserved", rule -> rule.field("warehouse"))
                                .condition("warehouse != null"))
                .emit("acknowledge", bind -> bind.on("paid").writes("order.paid"))
                .operator(
                        "ship",
                        bind -> bind.demand("paid", "payment")
                                .demand("reserved", "stock")
                                .instruction("ship")
                                .writes("order.shipped"))
                .operator(
                        "welcome",
                        bind -> bind.on("paid").once().instruction("welcome").writes("customer.welcomed"));
    }

    static ProgrammeBuilder unfold() {
        Json schema = Json.parse("""
                {"type": "object", "required": ["questions"], "properties": {"questions": {"type": "array", "maxItems": 4,
                 "items": {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}}}}""");
        return Programme.builder("research")
                .input("topic", "topic.received", input -> input.field("text"))
                .semantic(
                        "brief",
                        knot -> knot.integrateThroughWorld()
                                .budget(3)
                                .collect(
                                        "topic",
                                        "topic.received",
                                        rule -> rule.append().field("text"))
                                .questions("What is asked?", "For whom?")
                                .thresholdGrade(0.9))
                .operator(
                        "strict",
                        bind -> bind.on("brief")
                                .gate("activation", 1.5)
                                .instruction("Never reached.")
                                .writes("never.written"))
                .operator(
                        "plan",
                        bind -> bind.on("brief", "brief")
                                .gate("brief", 0.9)
                                .instruction("Split the brief into questions.")
                                .schema(schema)
                                .unfold("questions", Twins::cells));
    }

    private static void cells(UnfoldBuilder unfold) {
        record Seed(String cell, String position, String text, String brief) {}
        unfold.knot(
                        "cell.q{index}",
                        knot -> knot.integrateThroughWorld()
                                .lane("q{index}")
                                .budget(2)
                                .collect(
                                        "seed",
                                        "question.seeded",
                                        rule -> rule.append().field("text").where("cell", "q{index}"))
                                .collect(
                                        "sibling",
                                        "inference.response",
                                        rule -> rule.append().field("state").whereNot("lane", "q{index}"))
                                .questions("{item.text}")
                                .thresholdGrade(0.7))
                .head("question.seeded", new Seed("q{index}", "{index}", "{item.text}", "{scope.brief.state}"))
                .close(
                        "harvest",
                        "q{index}",
                        bind -> bind.instruction("Merge the answers.").writes("report.ready"));
    }

    /** What no file of the repository has. */
    static ProgrammeBuilder rest() {
        return Programme.builder("rest")
                .custom(
                        "odd",
                        "parity",
                        knot -> knot.collect("n", "seen").wind("modulus", 2).condition(Map.of("is", 1)))
                .operator(
                        "draw",
                        bind -> bind.on("odd")
                                .graph(graph -> graph.definition(Json.parse("{\"nodes\": []}"))
                                        .output("z", "z"))
                                .schema(Json.parse("{\"properties\": {\"all\": {\"type\": \"array\"}}}"))
                                .unfold(
                                        "all",
                                        unfold -> unfold.close(
                                                        "end",
                                                        "k{index}",
                                                        close -> close.compute("1")
                                                                .writes("ended"))
                                                .head("sown")
                                                .knot(
                                                        "k{index}",
                                                        knot -> knot.integrateLocally()
                                                                .resetOnReady()
                                                                .timeout("{scope.activation.t}")
                                                                .collect(
                                                                        "a",
                                                                        "sown",
                                                                        rule -> rule.append()
                                                                                .keep("{scope.activation.n}"))
                                                                .questionsFrom("{item}")
                                                                .thresholdGrade("{scope.activation.g}"))));
    }
}
