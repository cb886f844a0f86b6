package dev.bowline.core.reading;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of what is waiting, oldest first.
 *
 * @param next give it to {@link Query#after} for the next page; null on the last
 */
public record Waiting(List<Item> items, @Nullable String next) {

    /** What can wait. */
    public enum Kind {
        /** A knot holds facts on a key, and is not ready. */
        CLEW,
        /** A bind has some of what it needs on a key. */
        BARRIER,
        /** A request has no final answer. */
        REQUEST,
        /** Something failed, and nothing has handled that. */
        FAILURE;

        /** The kind with this name, in any letter case; otherwise an {@link IllegalArgumentException}. */
        public static Kind named(String name) {
            return Stream.of(values())
                    .filter(kind -> kind.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "kind must be clew, barrier, request or failure, not \"" + name + "\""));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What an item has and lacks. There is a type for each kind. */
    public sealed interface Detail permits Reading.Clew, Reading.Barrier, Reading.Unanswered, Reading.Failure {}

    /**
     * One thing that waits.
     *
     * @param id that of its knot or bind
     * @param since when it began to wait
     * @param cursor give it to {@link Query#after} for the items that follow this one
     */
    public record Item(
            @Nullable String key,
            Kind kind,
            String id,
            Instant since,
            String cursor,

            @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
            @JsonSubTypes({
                @JsonSubTypes.Type(Reading.Clew.class),
                @JsonSubTypes.Type(Reading.Barrier.class),
                @JsonSubTypes.Type(Reading.Unanswered.class),
                @JsonSubTypes.Type(Reading.Failure.class)
            })
            Detail detail) {
        /** Its fields and those of its detail, in one object. */
        public JsonObject toJson() {
            return JsonObject.builder()
                    .put("key", key)
                    .put("kind", kind.toString())
                    .put("id", id)
                    .put("since", since.toString())
                    .put("cursor", cursor)
                    .putAll(Json.of(detail).asObject())
                    .build();
        }
    }

    /** Which items are wanted. Start from {@link #ALL}; a null matches everything. */
    public record Query(
            @Nullable String id,
            @Nullable Kind kind,
            @Nullable String key,
            @Nullable Duration olderThan,
            int limit,
            @Nullable String after) {
        public static final int LIMIT_MAX = 10_000;

        /** The oldest 100 items. */
        public static final Query ALL = new Query(null, null, null, null, 100, null);

        public Query {
            if (limit < 1 || limit > LIMIT_MAX) {
                throw new IllegalArgumentException("limit must be from 1 to " + LIMIT_MAX + ", not " + limit);
            } else if (olderThan != null && olderThan.isNegative()) {
                throw new IllegalArgumentException("olderThan must not be negative");
            }
        }

        /** Only those of the knot or bind with this id. */
        public Query id(@Nullable String next) {
            return new Query(next, kind, key, olderThan, limit, after);
        }

        public Query kind(@Nullable Kind next) {
            return new Query(id, next, key, olderThan, limit, after);
        }

        public Query key(@Nullable String next) {
            return new Query(id, kind, next, olderThan, limit, after);
        }

        /** Only those that have waited at least this long, by the machine's clock. */
        public Query olderThan(@Nullable Duration next) {
            return new Query(id, kind, key, next, limit, after);
        }

        public Query limit(int next) {
            return new Query(id, kind, key, olderThan, next, after);
        }

        /** Only those after a page's {@code next}, or an item's {@code cursor}. */
        public Query after(@Nullable String next) {
            return new Query(id, kind, key, olderThan, limit, next);
        }
    }

    public JsonObject toJson() {
        return JsonObject.of(
                "items", JsonArray.copyOf(items.stream().map(Item::toJson).toList()), "next", next);
    }
}
