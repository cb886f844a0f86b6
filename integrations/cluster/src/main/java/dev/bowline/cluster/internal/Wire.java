package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@link Operation}s and their results as JSON. The names of the operations' classes are part of the format. */
final class Wire {
    /** The type of each operation's result. Submissions are the bulk of all traffic, so they and replies are written by hand. */
    private static final Map<Class<?>, Class<?>> RESULTS = Map.ofEntries(
            Map.entry(Operation.ReadState.class, KeyState.class),
            Map.entry(Operation.AwaitQuiescence.class, Quiescence.class),
            Map.entry(Operation.Explain.class, Reading.class),
            Map.entry(Operation.ReadOverview.class, Overview.class),
            Map.entry(Operation.ListWaiting.class, Waiting.class),
            Map.entry(Operation.ListBookmarks.class, Bookmark[].class),
            Map.entry(Operation.ReadHead.class, Head.class),
            Map.entry(Operation.AwaitHeadAfter.class, Head.class));

    private static final String APPEND_EACH = Operation.AppendEach.class.getSimpleName();

    private Wire() {}

    /** For any but an {@link Operation.Append}, which travels in a batch. */
    static JsonObject write(Operation<?> operation) {
        if (operation instanceof Operation.Intervene intervene) {
            Intervention what = intervene.intervention();
            return JsonObject.of("operation", what.getClass().getSimpleName(), "argument", what)
                    .with("id", intervene.id());
        }
        Json argument = operation instanceof Operation.AppendEach each
                ? list(each.submissions(), Wire::write)
                : Json.of(operation);
        return JsonObject.of("operation", operation.getClass().getSimpleName(), "argument", argument);
    }

    static Operation<?> operation(JsonObject message) {
        String name = message.path("operation").asString();
        Json argument = message.path("argument");
        Intervention intervention = intervention(name, argument);
        if (intervention != null) {
            return new Operation.Intervene(message.text("id"), intervention);
        } else if (name.equals(APPEND_EACH)) {
            return new Operation.AppendEach(rows(argument).map(Wire::submission).toList());
        }
        return (Operation<?>) argument.as(RESULTS.keySet().stream()
                .filter(type -> type.getSimpleName().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("this node knows no operation " + name)));
    }

    /** An intervention travels under its own name. Binding would turn a result of JSON null into Java's. */
    private static @Nullable Intervention intervention(String name, Json argument) {
        return switch (name) {
            case "Respond" ->
                new Intervention.Respond(
                        argument.asObject().text("key"), argument.path("uid").asString(), argument.path("result"));
            case "Cancel" -> argument.as(Intervention.Cancel.class);
            case "Retry" -> argument.as(Intervention.Retry.class);
            case "Dismiss" -> argument.as(Intervention.Dismiss.class);
            default -> null;
        };
    }

    static Json writeResult(Object result) {
        if (result instanceof Reply reply) {
            return write(reply);
        }
        return result instanceof List<?> items ? list(items, Wire::writeResult) : Json.of(result);
    }

    @SuppressWarnings("unchecked")
    static <R> R result(Operation<R> operation, Json json) {
        if (operation instanceof Operation.AppendEach) {
            return (R) rows(json).map(Wire::reply).toList();
        } else if (operation instanceof Operation.Write) {
            return (R) reply(new Row(json.asArray()));
        }
        Object value = json.as(requireNonNull(RESULTS.get(operation.getClass())));
        if (json instanceof JsonArray list && list.stream().anyMatch(Json::isNull)) {
            throw new IllegalArgumentException("a list of results holds a null");
        }
        return (R) (value instanceof Object[] items ? List.of(items) : value);
    }

    private static <T> JsonArray list(List<T> items, Function<T, Json> write) {
        return JsonArray.copyOf(items.stream().map(write).toList());
    }

    private static Stream<Row> rows(Json items) {
        return items.asArray().stream().map(item -> new Row(item.asArray()));
    }

    private static Json write(Submission.Emissions submission) {
        return JsonArray.of(
                list(
                        submission.emissions(),
                        emission -> JsonArray.of(emission.kind().wireName(), emission.key(), emission.payload())),
                submission.id(),
                submission.bookmark());
    }

    private static Submission.Emissions submission(Row row) {
        return new Submission.Emissions(
                rows(row.get(0))
                        .map(emission -> new Emission(
                                Kind.named(emission.text(0)),
                                emission.textOrNull(1),
                                emission.get(2).asObject()))
                        .toList(),
                row.textOrNull(1),
                row.get(2).isNull() ? null : row.get(2).as(Bookmark.class));
    }

    private static Json write(Reply reply) {
        if (reply instanceof Receipt receipt) {
            return JsonArray.of("receipt", receipt.firstOffset(), receipt.count());
        } else if (reply instanceof Reply.Refused refused && !refused.machineEnded()) {
            return JsonArray.of("refused", refused.reason());
        }
        // A partition that has ended on one node will run on another, so the caller may try again.
        return reply instanceof Reply.Unknown unknown
                ? JsonArray.of("unknown", unknown.reason())
                : JsonArray.of(
                        "overloaded",
                        (reply instanceof Reply.Overloaded busy ? busy : new Reply.Overloaded()).reason());
    }

    private static Reply reply(Row row) {
        return switch (row.tag()) {
            case "receipt" -> new Receipt(row.number(1), (int) row.number(2));
            case "refused" -> new Reply.Refused(row.text(1));
            case "overloaded" -> new Reply.Overloaded(row.text(1));
            default -> new Reply.Unknown(row.text(1));
        };
    }
}
