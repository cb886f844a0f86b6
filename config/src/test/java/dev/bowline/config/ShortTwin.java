package dev.bowline.config;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.List;

/** The programme in the test resources' {@code twin}, written again in Java. */
final class ShortTwin {
    private ShortTwin() {}

    static ProgrammeBuilder programme() {
        return Programme.builder("twin")
                .rememberFor(Duration.ofDays(30))
                .input(
                        "night",
                        "night.fell",
                        input -> input.cron("0 2 L * *").zone("Europe/Paris").schema(JsonObject.of("type", "object")))
                .deterministic("window", ShortTwin::window)
                .deterministic(
                        "valid",
                        knot -> knot.collect("card", "card.issued")
                                .until("card.ends")
                                .condition("card != null"))
                .semantic("mood", ShortTwin::mood)
                .bind("paid", ShortTwin::paid)
                .bind(
                        "silent",
                        bind -> bind.when("last", "heartbeat")
                                .idle(Duration.ofMinutes(5))
                                .expiresAs("device.silent"))
                .bind("ship", ShortTwin::ship)
                .bind("plan", ShortTwin::plan)
                .emit("flag", ShortTwin::flag)
                .operator("block", ShortTwin::block);
    }

    private static void window(KnotBuilder.Deterministic knot) {
        knot.was("burst")
                .collect(
                        "uses",
                        List.of("card.used", "card.tried"),
                        rule -> rule.append()
                                .value("data.eur")
                                .uniqueBy("data.id")
                                .within("1h")
                                .by("data.at"))
                .collect(
                        "card",
                        List.of("card.issued"),
                        rule -> rule.was("issued").standing())
                .idle(Duration.ofDays(2))
                .expiresAs("card.rested")
                .condition("size(uses) > 3");
    }

    private static void mood(KnotBuilder.Semantic knot) {
        knot.collect("said", "user.said", rule -> rule.was("heard").value("data.text"))
                .resetOn("user.left")
                .idle("10m")
                .expiresAs("user.silent")
                .questions("Is it urgent?")
                .thresholdGrade(0.5);
    }

    private static void paid(WhenBuilder bind) {
        bind.was("settled")
                .when("order", "order.placed")
                .when("method", List.of("card.chosen", "cash.chosen"))
                .when(
                        "received",
                        "payment.received",
                        rule -> rule.was("total")
                                .sum("amount")
                                .uniqueBy("data.id")
                                .where("ok", true))
                .when(
                        "fees",
                        List.of("fee.added", "tip.added"),
                        rule -> rule.sum().value("data.cents / 100").standing().when("data.cents > 0"))
                .when(
                        "visits",
                        "page.seen",
                        rule -> rule.append()
                                .keep(9)
                                .within(Duration.ofHours(36))
                                .by("data.at"))
                .condition("order != null && received >= order.amount")
                .timeout(Duration.ofMinutes(30))
                .expiresAs("order.lapsed")
                .resetOnReady()
                .resetOn("order.dropped")
                .writes("order.paid")
                .key("order.customer")
                .data("customer", "order.customer")
                .data("amount", "received");
    }

    private static void ship(WhenBuilder bind) {
        bind.when("sale", "order.paid")
                .until("sale.due")
                .resetNever()
                .standingDemand("valid", "card")
                .demand("mood", "mood")
                .gate("sale.amount <= 500")
                .once(Duration.ofHours(36))
                .function("ship")
                .each("sale.parcels")
                .writes("order.shipped")
                .key("sale.customer")
                .carry("amount", "sale.amount")
                .serial()
                .cancelOn("order.dropped", "user.left")
                .failsAs("order.stuck");
    }

    private static void plan(WhenBuilder bind) {
        bind.when("topic", "topic.received")
                .carry("topic", "topic")
                .instruction("Split it.")
                .schema(Json.parse("{\"properties\": {\"parts\": {\"type\": \"array\"}}}"))
                .unfold("parts", ShortTwin::parts);
    }

    private static void parts(UnfoldBuilder unfold) {
        unfold.knot(
                        "part.{index}",
                        knot -> knot.collect("seed", "part.seeded")
                                .questions("{item}")
                                .thresholdGrade(1))
                .head("part.seeded")
                .close(
                        "join",
                        "p{index}",
                        bind -> bind.compute("item").each("[1, 2]").writes("parts.joined"));
    }

    private static void flag(BindBuilder.Emit bind) {
        bind.on("window")
                .demand("mood", "mood")
                .standingDemand("valid", "held")
                .gate("card != null")
                .gate("mood", 0.7)
                .was("mark")
                .once(Duration.ofDays(7))
                .writes("card.flagged")
                .data("uses", "size(uses)");
    }

    private static void block(BindBuilder.Operator bind) {
        bind.on("window")
                .was("stop")
                .once()
                .function("block")
                .each("activation.uses")
                .writes("card.blocked")
                .serial()
                .cancelOn("card.issued")
                .failsAs("card.unblocked");
    }
}
