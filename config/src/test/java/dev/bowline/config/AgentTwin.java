package dev.bowline.config;

import dev.bowline.core.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** {@link Samples#AGENT} in Java. */
final class AgentTwin {
    record Reply(String text) {}

    record Prices(List<BigDecimal> prices) {}

    record Refund(String order) {}

    private AgentTwin() {}

    static ProgrammeBuilder programme() {
        return Programme.builder("agent")
                .agent(
                        "support",
                        agent -> agent.collect(
                                        "user",
                                        "user.said",
                                        rule -> rule.field("text").whereNot("muted", true))
                                .collect(
                                        "mail",
                                        List.of("mail.received"),
                                        rule -> rule.value("data.body").when("data.spam < 0.5"))
                                .budget(8)
                                .keep(0)
                                .resetOn("user.left")
                                .idle(Duration.ofDays(1))
                                .expiresAs("user.silent")
                                .instruction("You are the shop's support.")
                                .via("large")
                                .schema(Reply.class)
                                .tool(
                                        "total",
                                        "What these prices come to",
                                        tool -> tool.parameters(Prices.class).compute("sum(args.prices)"))
                                .tool("refund", "Give an order's money back", Refund.class, ToolBuilder::approve)
                                .tool("stock", "What is on the shelves", AgentTwin::stock)
                                .tool("smooth", "Blurs a grid", AgentTwin::smooth)
                                .mcp("files")
                                .mcp(
                                        "files",
                                        files -> files.only("write", "delete").approve()))
                .emit(
                        "reply",
                        bind -> bind.on("support")
                                .writes("agent.replied")
                                .data("text", "answer")
                                .data("spent", "usage.output"));
    }

    private static void stock(ToolBuilder tool) {
        tool.instruction("List the stock.").via("depot").schema(Json.parse("{\"type\": \"array\"}"));
    }

    private static void smooth(ToolBuilder tool) {
        tool.parameters(Json.parse("{\"type\": \"object\", \"properties\": {\"grid\": {\"type\": \"array\"}}}"))
                .graph(graph -> graph.definition(Json.parse("{\"nodes\": []}"))
                        .input("x", "args.grid")
                        .output("z", "z"));
    }
}
