package dev.bowline.server;

import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Set;

/** One short line of a tuple's content. It costs no more for a large payload than for a small one. */
final class Gist {
    private static final int LENGTH_MAX = 140;
    private static final Set<String> LEFT_OUT =
            Set.of("uid", "bindId", "knotId", "triggeredBy", "emit", "schema", "empty", "serial", "cancelledBy");

    private final StringBuilder line = new StringBuilder();

    private Gist() {}

    static String of(Tuple tuple) {
        Gist gist = new Gist();
        if (tuple.kind() == Kind.FACT) {
            gist.fact(tuple.fact());
        } else if (tuple.payload().get("understanding") instanceof JsonObject understanding) {
            gist.fields(understanding, Set.of());
        } else {
            gist.change(tuple.payload());
            gist.fields(tuple.payload(), Set.of("id", "change"));
        }
        return gist.isFull() ? gist.cut() : gist.line.toString();
    }

    /** What a load did with the state of the definition that this one replaces. */
    private void change(JsonObject definition) {
        if (definition.get("change") instanceof JsonObject change && change.get("from") instanceof JsonString from) {
            text(from.value().equals(definition.text("id")) ? "changed" : "was " + from.value());
            if (change.get("keeps") instanceof JsonObject keeps) {
                String separator = ", keeps ";
                for (int i = 0; i < keeps.size() && !isFull(); i++, separator = " and ") {
                    text(separator + keeps.name(i));
                    if (keeps.value(i) instanceof JsonString next
                            && !next.value().equals(keeps.name(i))) {
                        text(" as " + next.value());
                    }
                }
            }
            text(change.has("retests") ? ", retests" : "");
            text(change.has("dropsSimulations") ? ", drops its simulations; " : "; ");
        }
    }

    /** A list's size and failures come first, since its scope or its results would fill the line. */
    private void fact(Fact fact) {
        JsonObject data = fact.data();
        boolean isOwn = data.has("triggeredBy")
                || (data.has("uid") && (data.has("bindId") || data.has("knotId") || data.has("request")));
        if (isOwn && data.get("uid") instanceof JsonString uid) {
            text(uid.value() + " ");
        }
        if (fact.type().equals("sys.forgotten")) {
            text("all the state of this key is dropped");
        } else if (fact.type().equals("sys.retest")) {
            text("knot " + data.text("knotId") + " is tested under its changed definition");
        } else if (fact.type().equals("sys.lapsed")) {
            text(data.has("bindId") ? "the once marks of " + data.text("bindId") : "closed keys and unique_by values");
            text(" up to offset " + data.path("through") + " have lapsed");
        } else if (fact.type().equals("service.each")) {
            text("count: " + data.path("count") + ", scope: ");
            value(data.path("scope"));
        } else if (isOwn && data.has("knotId") && isStep(fact)) {
            step(data);
        } else if (data.has("bindId")
                && data.get("results") instanceof JsonArray results
                && data.get("failures") instanceof JsonArray failures) {
            text(failures.isEmpty() ? "" : failures.size() + " of " + results.size() + " failed, ");
            fields(data, failures.isEmpty() ? Set.of("bindId", "failures") : Set.of("bindId"));
        } else {
            fields(data, isOwn ? LEFT_OUT : Set.of());
        }
    }

    /** Whether it is an agent's request or its model's reply. A semantic knot's have other fields. */
    private static boolean isStep(Fact fact) {
        return switch (fact.type()) {
            case "service.request" -> true;
            case "inference.request" -> fact.data().path("chat") == JsonBoolean.TRUE;
            case "inference.response" -> fact.data().has("usage");
            default -> false;
        };
    }

    private void step(JsonObject data) {
        if (data.get("messages") instanceof JsonArray messages) {
            for (int i = 0; i < messages.size() && !isFull(); i++) {
                Json message = messages.get(i);
                text(i == 0 ? "" : "; ");
                value(message.path("name").isNull() ? message.path("role") : message.path("name"));
                text(": ");
                value(message.path("text"));
            }
        } else if (data.get("calls") instanceof JsonArray calls) {
            for (int i = 0; i < calls.size() && !isFull(); i++) {
                call(
                        i == 0 ? "wants " : ", ",
                        calls.get(i).path("name"),
                        calls.get(i).path("args"));
            }
        } else if (data.has("tool")) {
            call(
                    data.has("approval") ? "asks approval for " : "calls ",
                    data.path("tool"),
                    data.path("scope").path("args"));
        } else if (data.has("mcp")) {
            text("lists the tools of " + data.text("mcp"));
        } else {
            text("answer: ");
            value(data.path("answer"));
        }
    }

    private void call(String verb, Json tool, Json args) {
        text(verb);
        value(tool);
        text(" ");
        value(args);
    }

    /** It never ends in half of a surrogate pair. */
    private String cut() {
        return line.substring(0, LENGTH_MAX - (Character.isLowSurrogate(line.charAt(LENGTH_MAX)) ? 1 : 0)) + "…";
    }

    private void fields(JsonObject object, Set<String> leftOut) {
        String separator = "";
        for (int i = 0; i < object.size() && !isFull(); i++) {
            if (!leftOut.contains(object.name(i))) {
                line.append(separator);
                text(object.name(i));
                line.append(": ");
                value(object.value(i));
                separator = ", ";
            }
        }
    }

    private void value(Json value) {
        if (value instanceof JsonObject blob && blob.has("blob") && blob.text("kind") != null) {
            text("‹" + blob.text("kind") + "›");
        } else if (value instanceof JsonObject object) {
            line.append('{');
            fields(object, Set.of());
            line.append('}');
        } else if (value instanceof JsonArray list) {
            line.append('[');
            for (int i = 0; i < list.size() && !isFull(); i++) {
                line.append(i == 0 ? "" : ", ");
                value(list.get(i));
            }
            line.append(']');
        } else {
            text(value instanceof JsonString string ? string.value() : value.toString());
        }
    }

    private void text(String text) {
        for (int i = 0; i < text.length() && !isFull(); i++) {
            line.append(isControl(text.charAt(i)) ? ' ' : text.charAt(i));
        }
    }

    /** Those that set the direction of writing count too, since one value could turn the rest of the line round. */
    private static boolean isControl(char c) {
        return Character.isISOControl(c) || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }

    private boolean isFull() {
        return line.length() > LENGTH_MAX;
    }
}
