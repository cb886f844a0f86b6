package dev.bowline.cluster.internal;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The arguments and values of calls, as JSON lists. */
final class Wire {
    private Wire() {}

    static <T> JsonArray list(Collection<T> items, Function<T, Json> write) {
        return JsonArray.copyOf(items.stream().map(write).toList());
    }

    static <T> List<T> list(Json items, Function<Row, T> read) {
        return items.asArray().stream().map(item -> read.apply(row(item))).toList();
    }

    static Row row(Json cells) {
        return new Row(cells.asArray());
    }

    static Json write(Submission.Emissions submission) {
        Bookmark bookmark = submission.bookmark();
        return JsonArray.of(
                list(
                        submission.emissions(),
                        (Emission emission) ->
                                JsonArray.of(emission.kind().wireName(), emission.key(), emission.payload())),
                submission.id(),
                bookmark == null ? null : write(bookmark));
    }

    static Submission.Emissions submission(Row row) {
        return new Submission.Emissions(
                list(
                        row.get(0),
                        emission -> new Emission(
                                Kind.named(emission.text(0)),
                                emission.textOrNull(1),
                                emission.get(2).asObject())),
                row.textOrNull(1),
                row.get(2).isNull() ? null : bookmark(row(row.get(2))));
    }

    static Json write(Bookmark bookmark) {
        return JsonArray.of(bookmark.source(), bookmark.sequence(), bookmark.place());
    }

    static Bookmark bookmark(Row row) {
        return new Bookmark(row.text(0), row.number(1), row.get(2).asObject());
    }

    static Json write(Reply reply) {
        if (reply instanceof Receipt receipt) {
            return JsonArray.of("receipt", receipt.firstOffset(), receipt.count());
        } else if (reply instanceof Reply.Refused refused) {
            return JsonArray.of("refused", refused.reason());
        }
        return reply instanceof Reply.Unknown unknown
                ? JsonArray.of("unknown", unknown.reason())
                : JsonArray.of("overloaded");
    }

    static Reply reply(Row row) {
        return switch (row.tag()) {
            case "receipt" -> new Receipt(row.number(1), (int) row.number(2));
            case "refused" -> new Reply.Refused(row.text(1));
            case "overloaded" -> new Reply.Overloaded();
            default -> new Reply.Unknown(row.text(1));
        };
    }

    static Json write(OneLog.Cut cut) {
        return JsonArray.of(cut.head().sequence(), cut.head().nextOffset(), JsonArray.copyOf(cut.unclaimed()));
    }

    static OneLog.Cut cut(Json json) {
        Row row = row(json);
        return new OneLog.Cut(
                new Head(row.number(0), row.number(1)),
                row.get(2).asArray().stream().map(Json::asLong).collect(Collectors.toSet()));
    }
}
