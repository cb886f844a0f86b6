package dev.bowline.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One of the logs over which a machine's keys are spread. A log learns which it is from a {@code sys.partition} fact, so that
 * replay needs no settings.
 */
public record Partition(int index, int count) {
    public static final int COUNT_MAX = 1024;

    /** The log of a machine that has no other. */
    public static final Partition WHOLE = new Partition(0, 1);

    /** CRC-32C of the key in UTF-8, modulo the count; 0 for no key. Stored logs depend on it, so it must never change. */
    public static int indexOf(@Nullable String key, int count) {
        CRC32C hash = new CRC32C();
        hash.update(requireNonNullElse(key, "").getBytes(UTF_8));
        return (int) (hash.getValue() % count);
    }

    /** The one that the data of a {@code sys.partition} names, if it names one. */
    public static Optional<Partition> in(JsonObject data) {
        OptionalInt index = indexIn(data.path("index"));
        return index.isPresent()
                        && data.get("count") instanceof JsonNumber count
                        && count.isLong()
                        && count.asLong() > index.getAsInt()
                        && count.asLong() <= COUNT_MAX
                ? Optional.of(new Partition(index.getAsInt(), (int) count.asLong()))
                : Optional.empty();
    }

    /** The value, if it can be the index of a partition. An imported log may hold anything. */
    public static OptionalInt indexIn(Json value) {
        return value instanceof JsonNumber number
                        && number.isLong()
                        && number.asLong() >= 0
                        && number.asLong() < COUNT_MAX
                ? OptionalInt.of((int) number.asLong())
                : OptionalInt.empty();
    }

    public Fact toFact() {
        return new Fact(FactTypes.PARTITION, JsonObject.of("index", index, "count", count));
    }

    public boolean holds(@Nullable String key) {
        return count == 1 || indexOf(key, count) == index;
    }

    /**
     * What this log gets when something on the key {@code sender} writes a fact: the fact, or if its key is another log's, a
     * {@code sys.forwarded} that holds it.
     */
    public Emission route(@Nullable String sender, Emission written) {
        if (Objects.equals(sender, written.key()) || holds(written.key())) {
            return written;
        }
        JsonObject.Builder data = JsonObject.builder().put("partition", indexOf(written.key(), count));
        return new Fact(
                        FactTypes.FORWARDED,
                        data.put("key", written.key()).putAll(written.payload()).build())
                .on(sender);
    }

    /** The fact that a {@code sys.forwarded} holds, and any other tuple as it is. */
    public static Tuple unwrap(Tuple tuple) {
        if (tuple.isFact(FactTypes.FORWARDED)) {
            JsonObject held = tuple.fact().data();
            if (held.get("factType") instanceof JsonString type && held.get("data") instanceof JsonObject data) {
                return new Fact(type.value(), data).on(held.text("key")).at(tuple.offset());
            }
        }
        return tuple;
    }

    @Override
    public String toString() {
        return count == 1 ? "a whole machine" : "partition " + index + " of " + count;
    }
}
