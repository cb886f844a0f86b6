package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Health;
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
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.internal.TextCursor;
import dev.bowline.persistence.Trim;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@link Operation}s and their results as JSON. The names of the operations' classes are part of the format. */
final class Wire {
    /** The type of each operation's result. Submissions are the bulk of all traffic, so they and replies are written by hand. */
    private static final Map<Class<?>, Class<?>> RESULTS = Map.ofEntries(
            Map.entry(Operation.ReadState.class, KeyState.class),
            Map.entry(Operation.AwaitText.class, TextCursor.Step.class),
            Map.entry(Operation.AwaitQuiescence.class, Quiescence.class),
            Map.entry(Operation.Explain.class, Reading.class),
            Map.entry(Operation.ReadOverview.class, Overview.class),
            Map.entry(Operation.ListWaiting.class, Waiting.class),
            Map.entry(Operation.ListBookmarks.class, Bookmark[].class),
            Map.entry(Operation.SetBookmark.class, Bookmark.class),
            Map.entry(Operation.FeedBatch.class, Operation.BatchResult.class),
            Map.entry(Operation.RenewHolds.class, Integer.class),
            Map.entry(Operation.TrimLog.class, Trim.class),
            Map.entry(Operation.ReadHealth.class, Health.class),
            Map.entry(Operation.CheckId.class, String.class),
            Map.entry(Operation.AwaitForwarded.class, Operation.Forwarded.class),
            Map.entry(Operation.ReadHead.class, Head.class),
            Map.entry(Operation.AwaitHeadAfter.class, Head.class));

    private static final String WRITE_BATCH = Operation.WriteBatch.class.getSimpleName();
    private static final String DELIVER = Operation.Deliver.class.getSimpleName();
    private static final String APPEND = Operation.Append.class.getSimpleName();

    private Wire() {}

    /** For any but a single write, which travels in a batch, and those that only a log's own node asks of it. */
    static JsonObject write(Operation<?> operation) {
        Json argument;
        if (operation instanceof Operation.WriteBatch batch) {
            argument = JsonArray.of(batch.source(), list(batch.writes(), Wire::write));
        } else if (operation instanceof Operation.Deliver deliver) {
            argument = JsonArray.of(deliver.from(), deliver.sent(), list(deliver.forwards(), Forward::toJson));
        } else {
            argument = Json.of(operation);
        }
        return JsonObject.of("operation", operation.getClass().getSimpleName(), "argument", argument);
    }

    static boolean isBatch(JsonObject operation) {
        return WRITE_BATCH.equals(operation.text("operation"));
    }

    static Operation<?> operation(JsonObject message) {
        String name = message.path("operation").asString();
        Json argument = message.path("argument");
        if (name.equals(WRITE_BATCH)) {
            Row batch = new Row(argument.asArray());
            return new Operation.WriteBatch(
                    batch.text(0), rows(batch.get(1)).map(Wire::taken).toList());
        } else if (name.equals(DELIVER)) {
            Row deliver = new Row(argument.asArray());
            return new Operation.Deliver(
                    (int) deliver.number(0),
                    deliver.number(1),
                    deliver.get(2).asArray().stream().map(Forward::fromJson).toList());
        }
        return (Operation<?>) argument.as(RESULTS.keySet().stream()
                .filter(type -> type.getSimpleName().equals(name))
                .findFirst()
                .orElseThrow(() -> unknown(name)));
    }

    private static IllegalArgumentException unknown(String name) {
        return new IllegalArgumentException("this node knows no operation " + name);
    }

    private static Json write(Operation.Taken taken) {
        long time = taken.time().toEpochMilli();
        if (taken.write() instanceof Operation.Intervene intervene) {
            Intervention what = intervene.intervention();
            return JsonArray.of(time, what.getClass().getSimpleName(), what, intervene.id());
        }
        return JsonArray.of(time, APPEND, write(((Operation.Append) taken.write()).submission()));
    }

    private static Operation.Taken taken(Row row) {
        return new Operation.Taken(
                Instant.ofEpochMilli(row.number(0)),
                row.text(1).equals(APPEND)
                        ? new Operation.Append(submission(new Row(row.get(2).asArray())))
                        : new Operation.Intervene(row.textOrNull(3), intervention(row.text(1), row.get(2))));
    }

    /** An intervention travels under its own name. Binding would turn a result of JSON null into Java's. */
    private static Intervention intervention(String name, Json argument) {
        return switch (name) {
            case "Respond" ->
                new Intervention.Respond(
                        argument.asObject().text("key"), argument.path("uid").asString(), argument.path("result"));
            case "Cancel" -> argument.as(Intervention.Cancel.class);
            case "Retry" -> argument.as(Intervention.Retry.class);
            case "Forget" -> argument.as(Intervention.Forget.class);
            case "Dismiss" -> argument.as(Intervention.Dismiss.class);
            default -> throw unknown(name);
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
        if (operation instanceof Operation.WriteBatch) {
            return (R) rows(json).map(Wire::reply).toList();
        } else if (operation instanceof Operation.Deliver) {
            return (R) Integer.valueOf((int) json.asLong());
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
                submission.bookmark(),
                submission.trace().toJson());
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
                row.get(2).isNull() ? null : row.get(2).as(Bookmark.class),
                row.trace(3));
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
