package dev.bowline.actors;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A programme drawn from a seed, and facts for it. It is a row of stages, each a knot and a bind in the long or the short form. */
final class RandomProgramme {
    static final List<String> KEYS = List.of("x", "y", "z");

    /** When its schedule is due, until a year has passed. */
    static final List<Instant> TICKS =
            IntStream.range(0, 10).mapToObj(n -> Instant.ofEpochSecond(60L * n)).toList();

    private static final List<String> INPUTS = List.of("in.a", "in.b", "in.c");
    private static final String UNFOLD = """
            {instruction: WORDING, schema: {type: object, required: [items], properties: {items: {type: array}}}, \
            emit: {unfold: {for_each: items, \
            knot: {id: "ID.cell{index}", strategy: semantic_evaluator, wind: {integrate: INTEGRATE, collect: \
            [{as: seed, match: ID.seeded, where: [{field: cell, equals: "{index}"}]}]}, \
            condition: {questions: [why], threshold_grade: 0.5}}, \
            head: {writes: ID.seeded, data: {cell: "{index}"}}, \
            close: {id: ID.close, demands_from_items: {as: "cell{index}", knot: "ID.cell{index}"}, \
            service: {instruction: merge, emit: {writes: ID.out}}}}}}""";

    private static final String SCHEDULE = """
            inputs: [{id: x, writes: tick, cron: '30-39 5 1 1 *', zone: Asia/Kolkata},
              {id: a, writes: in.a}, {id: b, writes: in.b}, {id: c, writes: in.c}, {id: end, writes: in.end}]
            """;

    private final SplittableRandom random;
    private final List<String> sources = new ArrayList<>();
    private final List<String> knotIds = new ArrayList<>();
    private final List<String> knots = new ArrayList<>();
    private final List<String> binds = new ArrayList<>();
    private final String yaml;

    /** Compiling CEL costs more than all the rest of a run, so only some programmes use it. */
    private final boolean usesCel;

    private final boolean loops;
    private int facts;

    /** Each knot hears only inputs and earlier stages, so all work ends. */
    static RandomProgramme ending(SplittableRandom random) {
        return new RandomProgramme(random, false);
    }

    /** A knot may hear any stage, and halts. Only forgetting the keys is sure to end its work. */
    static RandomProgramme looping(SplittableRandom random) {
        return new RandomProgramme(random, true);
    }

    private RandomProgramme(SplittableRandom random, boolean loops) {
        this.random = random;
        this.loops = loops;
        this.usesCel = random.nextInt(loops ? 2 : 4) == 0;
        INPUTS.forEach(type -> sources.add("match: " + type));
        String inputs = sometimes(SCHEDULE);
        if (!inputs.isEmpty()) {
            sources.add("match: tick");
        }
        int count = random.nextInt(2, 6);
        for (int i = 0; loops && i < count; i++) {
            sources.add("match: [b%d.out, b%d.lapsed, b%d.sorry]".formatted(i, i, i));
            sources.add(oneOf("match: wave.halted", "match: b" + i + ".lapsed"));
        }
        IntStream.range(0, count).forEach(this::addStage);
        yaml = "pipeline: random\n" + inputs + (loops || random.nextInt(3) == 0 ? "closes_on: [in.end]\n" : "")
                + oneOf("", "remember_for: " + oneOf("25s", "2m") + "\n")
                + section("knots", knots) + section("descriptors", binds);
    }

    /** The programme, with this as the text of its instructions. */
    Programme worded(String wording) {
        return Programme.parse(yaml.replace("WORDING", wording));
    }

    /** One to three facts, each with a {@code serial} of its own. Their times are about those of a run, in no order. */
    List<Emission> submission() {
        return Stream.generate(() -> Emission.fact(
                        key(),
                        random.nextInt(40) == 0 ? "in.end" : INPUTS.get(random.nextInt(INPUTS.size())),
                        JsonObject.of("serial", facts++, "size", random.nextInt(4))
                                .with(
                                        "at",
                                        Instant.ofEpochSecond(random.nextInt(-60, 200))
                                                .toString())
                                .with(
                                        "parts",
                                        random.ints(random.nextInt(5), 0, 3)
                                                .boxed()
                                                .toList())))
                .limit(random.nextInt(1, 4))
                .toList();
    }

    String key() {
        return KEYS.get(random.nextInt(KEYS.size()));
    }

    private void addStage(int i) {
        String id = "b" + i;
        boolean semantic = random.nextInt(4) == 0;
        boolean isShort = !semantic && random.nextBoolean();
        boolean hasService = random.nextInt(3) > 0;
        boolean hasList = hasService && !semantic && usesCel && random.nextInt(3) == 0;
        String knotId = isShort ? id : "k" + i;
        Map<String, String> slots = new LinkedHashMap<>();
        slots.put("a", hasList ? "match: [in.a, in.b], field: parts" : source());
        String condition = semantic ? "{questions: [why], threshold_grade: 0.5}" : addSlots(slots);
        String wind = wind(id, semantic, slots);

        String bind;
        if (isShort) {
            bind = fields(
                    "id: " + id,
                    "when: {" + each(slots, "%s: {%s}").replaceAll("\\{match: ([\\w.]+)}", "$1") + "}",
                    random.nextInt(3) == 0 ? "" : "condition: " + condition,
                    wind.isEmpty() ? "" : "wind: {" + wind + "}");
        } else {
            knots.add(fields(
                    "id: " + knotId,
                    semantic ? "strategy: semantic_evaluator" : sometimes("strategy: deterministic"),
                    "wind: {" + fields(wind, "collect: [" + each(slots, "{as: %s, %s}") + "]") + "}",
                    "condition: " + condition));
            bind = fields("id: " + id, "on: " + knotId, sometimes(hasService ? "action: operator" : "action: emit"));
        }
        if (isShort && wind.contains("expires_as") && random.nextInt(4) == 0) {
            binds.add(bind);
        } else if (hasService) {
            binds.add(fields(bind, barrier(semantic), request(id, isShort, hasList)));
        } else {
            binds.add(fields(bind, random.nextBoolean() ? barrier(false) : "", write(id, semantic)));
        }

        knotIds.add(knotId);
        sources.add("match: " + id + ".out");
        sources.add(oneOf(
                "match: [%s.out, %s.lapsed, %s.sorry]".formatted(id, id, id),
                "match: knot.expired, where: [{field: knotId, equals: " + knotId + "}]",
                "match: service.failed, where: [{field: bindId, equals: " + id + "}]"));
    }

    /** Gives the condition. {@link SlotAudit} knows the rule of each slot but {@code a} and {@code b} by its name. */
    private String addSlots(Map<String, String> slots) {
        String[] second = oneOf(
                        "|b != null",
                        ", reduce: count|b >= 2",
                        ", reduce: append, keep: 3|size(b) >= 2",
                        ", reduce: append|b != null")
                .split("\\|", -1);
        slots.put("b", source() + second[0]);
        slots.put("either", sometimes("match: [in.a, in.c], reduce: count"));
        slots.put("limit", sometimes("match: in.c, field: serial, standing: true"));
        if (usesCel) {
            String tally = "match: in.a, reduce: sum, value: 'key == \"x\" && tally < 4 ? data.size : 1'";
            String recent = "match: [in.a, in.b], field: serial, reduce: append, by: data.at, within: 90s";
            slots.put("tally", sometimes(tally));
            slots.put("distinct", sometimes("match: in.a, field: serial, reduce: append, unique_by: data.size"));
            slots.put("recent", sometimes(recent));
            slots.put("due", sometimes("match: in.b, field: at" + sometimes(", standing: true")));
        }
        slots.values().removeIf(String::isEmpty);
        return usesCel ? oneOf("a != null && ", "a != null || ") + second[1] : "a != null && b != null";
    }

    private String wind(String id, boolean semantic, Map<String, String> slots) {
        String deadline =
                slots.containsKey("due") ? "until: due" : oneOf("", "", "timeout: 20s", "timeout: 2m", "idle: 30s");
        return fields(
                deadline,
                deadline.isEmpty() || random.nextBoolean() ? "" : "expires_as: " + id + ".lapsed",
                semantic
                        ? oneOf("integrate: through_world", "integrate: through_world, budget: 2", "")
                        : fields(random.nextInt(8) == 0 ? "reset: never" : "", sometimes("reset_on: [in.c]")));
    }

    private String barrier(boolean graded) {
        String demand = knotIds.isEmpty()
                ? ""
                : sometimes("demands: [{as: other, knot: %s, standing: %b}]"
                        .formatted(knotIds.get(random.nextInt(knotIds.size())), random.nextBoolean()));
        String gate = usesCel ? "{if: 'key != \"z\"'}" : graded ? "{scope: activation, min_grade: 0.9}" : "";
        return fields(
                demand,
                gate.isEmpty() ? "" : sometimes("gates: [" + gate + "]"),
                sometimes(oneOf("once: true", "once: 40s")));
    }

    private String write(String id, boolean semantic) {
        return fields(
                "writes: " + id + ".out",
                usesCel ? sometimes("key: '\"x\"'") : "",
                usesCel && !semantic && random.nextBoolean() ? "data: {home: key, first: a}" : "");
    }

    private String request(String id, boolean isShort, boolean hasList) {
        String emit = fields(
                "writes: " + id + ".out",
                usesCel ? sometimes("key: '\"y\"'") : "",
                usesCel ? sometimes("carry: {home: key}") : "");
        String work = oneOf(
                "instruction: WORDING, schema: {type: object}",
                usesCel && random.nextBoolean()
                        ? "compute: '[key" + (hasList ? ", item]'" : "]'")
                        : "instruction: WORDING",
                "instruction: WORDING, via: careful, schema: {type: object}",
                "instruction: WORDING, via: caller");
        String service = fields(work, hasList ? (isShort ? "each: a" : "each: activation.a") : "");
        boolean unfolds = !hasList && random.nextInt(5) == 0;
        return fields(
                sometimes("serial: true"),
                sometimes("cancel_on: " + oneOf("[in.c]", "[in.a, in.end]", "[b0.out, in.b]", "[" + id + ".sorry]")),
                sometimes("fails_as: " + id + ".sorry"),
                unfolds
                        ? "service: "
                                + UNFOLD.replace("INTEGRATE", oneOf("local", "through_world"))
                                        .replace("ID", id)
                        : isShort
                                ? "service: {" + service + "}, " + emit
                                : "service: {" + service + ", emit: {" + emit + "}}");
    }

    private String source() {
        return sources.get(random.nextInt(random.nextInt(loops ? 3 : 2) == 0 ? INPUTS.size() : sources.size()));
    }

    private static String section(String name, List<String> items) {
        return items.isEmpty() ? "" : items.stream().collect(Collectors.joining("}\n- {", name + ":\n- {", "}\n"));
    }

    private static String each(Map<String, String> slots, String format) {
        return slots.entrySet().stream()
                .map(slot -> format.formatted(slot.getKey(), slot.getValue()))
                .collect(Collectors.joining(", "));
    }

    private static String fields(String... fields) {
        return Stream.of(fields).filter(field -> !field.isEmpty()).collect(Collectors.joining(", "));
    }

    private String sometimes(String text) {
        return random.nextInt(3) == 0 ? text : "";
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Override
    public String toString() {
        return yaml;
    }
}
