package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.core.Bookmark;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.http.javadsl.server.AllDirectives;
import org.apache.pekko.http.javadsl.server.Route;
import org.jspecify.annotations.Nullable;

/** Lists and drops the bookmarks of a running machine. */
final class BookmarkApi extends AllDirectives {
    private final ServedMachines machines;

    BookmarkApi(ServedMachines machines) {
        this.machines = machines;
    }

    /** Under {@code /api/machines/ID}. */
    Route routes(String id, Handlers on) {
        return path(
                "bookmarks",
                () -> concat(
                        get(() -> on.json(request -> list(machines.named(id)))),
                        delete(() -> on.json(request ->
                                drop(machines.named(id), request.only("source").get("source"))))));
    }

    private static CompletionStage<JsonObject> list(Machine machine) {
        CompletionStage<JsonObject> all = CompletableFuture.completedStage(JsonObject.EMPTY);
        for (Machine log : machine.partitions()) {
            all = all.thenCombine(
                    log.bookmarks(),
                    (logs, bookmarks) -> logs.with(
                            log.id(),
                            Json.of(bookmarks.values().stream()
                                    .sorted(Comparator.comparing(Bookmark::source))
                                    .toList())));
        }
        return all;
    }

    private static CompletionStage<JsonObject> drop(Machine machine, @Nullable String source) {
        if (source == null) {
            throw new HttpError(400, "give the bookmark to drop as ?source=");
        }
        return list(machine).thenCompose(logs -> {
            if (logs.names().stream()
                    .flatMap(log -> logs.path(log).asArray().stream())
                    .noneMatch(bookmark -> bookmark.path("source").asString().equals(source))) {
                throw new HttpError(404, machine.id() + " has no bookmark " + source);
            }
            return machine.dropBookmark(source).thenApply(done -> JsonObject.of("dropped", source));
        });
    }
}
