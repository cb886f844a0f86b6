package dev.bowline.actors;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A {@link RandomProgramme} as a tree, which is edited at random. An edit that does not fit the part drawn does nothing. */
final class ProgrammeDraft {
    private static final List<String> OF_EMIT = List.of("writes", "key", "carry");

    final Map<String, Object> root;
    final List<String> edits = new ArrayList<>();

    private final String prefix;
    private final SplittableRandom random;
    private final List<Map<String, Object>> knots;
    private final List<Map<String, Object>> binds;
    private int names;

    /** Each name that it makes starts with the prefix. */
    ProgrammeDraft(String text, String prefix, SplittableRandom random) {
        this.root = map(new Load(LoadSettings.builder().build()).loadFromString(text));
        this.prefix = prefix + "_";
        this.random = random;
        this.knots = maps(root.computeIfAbsent("knots", name -> new ArrayList<>()));
        this.binds = maps(root.get("descriptors"));
    }

    /** Changes a name or a form, and nothing that the programme does. */
    void respell() {
        Map<String, Object> bind = anyOf(binds);
        Map<String, Object> knot = knotOf(bind);
        switch (random.nextInt(4)) {
            case 0 -> {
                String old = rename(bind, "id");
                refer("bindId", old, bind.get("id"));
                if (isShort(bind)) {
                    refer("knotId", old, bind.get("id"));
                }
                edits.add("bind renamed");
            }
            case 1 -> {
                if (!isShort(bind)) {
                    refer("knotId", rename(knot, "id"), knot.get("id"));
                    edits.add("knot renamed");
                }
            }
            case 2 -> renameSlot(bind, knot);
            default -> {
                if (edits.stream().noneMatch(edit -> edit.endsWith(" form"))) {
                    changeForm(bind, knot);
                }
            }
        }
    }

    /** Gives the name that it had. One that has never been loaded needs no {@code was}. */
    private String rename(Map<String, Object> owner, String field) {
        String old = (String) owner.put(field, newName());
        if (!old.startsWith(prefix)) {
            owner.put("was", old);
        }
        return old;
    }

    private String newName() {
        return prefix + names++;
    }

    /** Points all that names a knot or bind at its new id. */
    private void refer(String field, Object old, Object next) {
        partsOf(root).forEach(part -> {
            if (field.equals(part.get("field"))) {
                part.replace("equals", old, next);
            } else if (field.equals("knotId")) {
                part.replace("on", old, next);
                part.replace("knot", old, next);
            }
        });
    }

    private void renameSlot(Map<String, Object> bind, Map<String, Object> knot) {
        List<Map<String, Object>> rules = rulesOf(knot);
        Map<String, Object> rule = anyOf(rules);
        String old = rename(rule, "as");
        setRules(knot, rules);
        Stream.of(bind, knot).flatMap(ProgrammeDraft::partsOf).forEach(part -> {
            for (String field : List.of("condition", "value", "until", "each", "first")) {
                if (part.get(field) instanceof String expression) {
                    part.put(field, expression.replaceAll("\\b" + old + "\\b", (String) rule.get("as")));
                }
            }
        });
        edits.add("slot renamed");
    }

    private void changeForm(Map<String, Object> bind, Map<String, Object> knot) {
        boolean writes = bind.containsKey("writes") || bind.containsKey("service");
        if (!(knot.get("condition") instanceof String) || !writes) {
            return;
        }
        List<Map<String, Object>> rules = rulesOf(knot);
        Map<String, Object> service = map(bind.getOrDefault("service", new LinkedHashMap<>()));
        if (isShort(bind)) {
            Map<String, Object> own = new LinkedHashMap<>(Map.of("id", newName()));
            move(List.of("wind", "condition"), bind, own);
            bind.remove("when");
            setRules(own, rules);
            knots.add(own);
            refer("knotId", bind.get("id"), own.get("id"));
            bind.put("on", own.get("id"));
            if (!service.isEmpty() && !service.containsKey("emit")) {
                move(OF_EMIT, bind, child(service, "emit"));
            }
            service.computeIfPresent("each", (name, list) -> "activation." + list);
            edits.add("long form");
        } else {
            knots.remove(knot);
            child(knot, "wind").remove("collect");
            move(List.of("wind", "condition"), knot, bind);
            bind.keySet().removeAll(List.of("on", "action"));
            bind.put("when", Map.of());
            setRules(bind, rules);
            refer("knotId", knot.get("id"), bind.get("id"));
            if (!service.isEmpty() && !child(service, "emit").containsKey("unfold")) {
                move(OF_EMIT, map(service.remove("emit")), bind);
            }
            service.computeIfPresent("each", (name, list) -> list.toString().replace("activation.", ""));
            edits.add("short form");
        }
    }

    /** Changes what the programme does. It may no longer compile. */
    void alter() {
        Map<String, Object> bind = anyOf(binds);
        Map<String, Object> knot = knotOf(bind);
        List<Map<String, Object>> rules = rulesOf(knot);
        Map<String, Object> rule = anyOf(rules);
        switch (random.nextInt(12)) {
            case 0, 1 -> {
                if (!(knot.get("condition") instanceof Map)) {
                    String other = anyOf(List.of("", " && " + anyOf(rules).get("as") + " != null", " && false"));
                    set("condition", knot, "condition", rule.get("as") + " != null" + other);
                }
            }
            case 2, 3 -> {
                Map<String, Object> wind = child(knot, "wind");
                wind.keySet().removeAll(List.of("timeout", "idle", "until"));
                Object due = rules.stream()
                        .filter(each -> "at".equals(each.get("field")))
                        .map(each -> each.get("as"))
                        .findFirst()
                        .orElse(null);
                String sort = anyOf(List.of("timeout", "timeout", "idle", "until"));
                set("deadline", wind, sort, sort.equals("until") ? due : anyOf(List.of("10s", "45s", "3m")));
                if (!wind.containsKey(sort)) {
                    wind.remove("expires_as");
                }
            }
            case 4 -> {
                rules.add(new LinkedHashMap<>(Map.of("as", newName())));
                rules.get(rules.size() - 1).put("match", anyOf(List.of("in.a", "in.b", "in.c")));
                edits.add("slot added");
            }
            case 5 -> {
                rules.removeIf(each -> each.equals(rule) && rules.size() > 1);
                edits.add("slot removed");
            }
            case 6 -> {
                rule.keySet().removeAll(List.of("reduce", "keep", "value", "by", "within"));
                set("slot changed", rule, "field", anyOf(List.of("serial", "parts")));
            }
            case 7 -> set("once", bind, "once", anyOf(List.of(true, false, "20s", "90s")));
            case 8 -> {
                toggle("remember_for", root, anyOf(List.of("15s", "100s")));
                if (random.nextInt(3) == 0) {
                    toggle("closes_on", root, List.of("in.end"));
                }
            }
            case 9 -> {
                Map<String, Object> demand = new LinkedHashMap<>(Map.of("as", "other"));
                demand.put("knot", knotOf(binds.get(0)).get("id"));
                toggle("demands", bind, new ArrayList<>(List.of(demand)));
            }
            case 10 -> {
                if (bind.containsKey("service")) {
                    toggle("serial", bind, true);
                }
            }
            default -> {
                if (binds.size() > 1) {
                    binds.remove(bind);
                    knots.remove(knot);
                    edits.add("stage removed");
                }
            }
        }
        setRules(knot, rules);
    }

    private void set(String edit, Map<String, Object> owner, String field, Object value) {
        owner.compute(field, (name, old) -> value);
        edits.add(edit);
    }

    private void toggle(String field, Map<String, Object> owner, Object value) {
        set(field, owner, field, owner.containsKey(field) && random.nextInt(3) > 0 ? null : value);
    }

    private static boolean isShort(Map<String, Object> bind) {
        return bind.containsKey("when");
    }

    /** A bind in the short form is its own. */
    private Map<String, Object> knotOf(Map<String, Object> bind) {
        return knots.stream()
                .filter(knot -> knot.get("id").equals(bind.get("on")))
                .findFirst()
                .orElse(bind);
    }

    /** In either form, each with its {@code as}. Changes count once they are {@linkplain #setRules set}. */
    private static List<Map<String, Object>> rulesOf(Map<String, Object> knot) {
        if (!isShort(knot)) {
            return maps(child(knot, "wind").get("collect"));
        }
        List<Map<String, Object>> rules = new ArrayList<>();
        child(knot, "when").forEach((slot, written) -> {
            rules.add(new LinkedHashMap<>(written instanceof Map ? map(written) : Map.of("match", written)));
            rules.get(rules.size() - 1).put("as", slot);
        });
        return rules;
    }

    private static void setRules(Map<String, Object> knot, List<Map<String, Object>> rules) {
        if (isShort(knot)) {
            Map<String, Object> when = new LinkedHashMap<>();
            for (Map<String, Object> rule : rules) {
                Map<String, Object> copy = new LinkedHashMap<>(rule);
                when.put((String) copy.remove("as"), copy);
            }
            knot.put("when", when);
        } else {
            child(knot, "wind").put("collect", rules);
        }
    }

    private static void move(List<String> fields, Map<String, Object> from, Map<String, Object> to) {
        fields.stream().filter(from::containsKey).forEach(field -> to.put(field, from.remove(field)));
    }

    /** Every mapping in it, but those of an unfold. */
    private static Stream<Map<String, Object>> partsOf(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().flatMap(ProgrammeDraft::partsOf);
        }
        return value instanceof Map<?, ?> part && !part.containsKey("unfold")
                ? Stream.concat(Stream.of(map(part)), partsOf(List.copyOf(part.values())))
                : Stream.empty();
    }

    private static Map<String, Object> child(Map<String, Object> parent, String field) {
        return map(parent.computeIfAbsent(field, name -> new LinkedHashMap<>()));
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> map(Object value) {
        return (Map<String, Object>) value;
    }

    @SuppressWarnings("unchecked")
    private static List<Map<String, Object>> maps(Object value) {
        return (List<Map<String, Object>>) value;
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
