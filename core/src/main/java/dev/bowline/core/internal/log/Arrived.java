package dev.bowline.core.internal.log;

import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@code sys.arrived}, which stands before a fact from another partition and says where that was written.
 *
 * @param key the key on which it was written
 * @param offset that of its {@code sys.forwarded}, in the other partition
 * @param sequence as {@link Forward#sequence}
 */
public record Arrived(int partition, @Nullable String key, long offset, long sequence, Lineage chain) {
    static Arrived of(int partition, Forward forward) {
        return new Arrived(
                partition,
                forward.sender(),
                forward.offset(),
                forward.sequence(),
                forward.lineage().leaving(partition));
    }

    /** The one that the tuple is, if it is one. */
    public static Optional<Arrived> in(Tuple tuple) {
        if (!tuple.isFact(FactTypes.ARRIVED)) {
            return Optional.empty();
        }
        JsonObject data = tuple.fact().data();
        try {
            return Partition.indexIn(data.path("partition")).stream()
                    .mapToObj(partition -> new Arrived(
                            partition,
                            data.text("key"),
                            data.path("offset").asLong(),
                            data.path("sequence").asLong(),
                            Lineage.fromJson(data.path("chain"))))
                    .findFirst();
        } catch (JsonException fromAnotherImplementation) {
            return Optional.empty();
        }
    }

    Fact toFact() {
        JsonObject.Builder data =
                JsonObject.builder().put("partition", partition).put("key", key);
        data.put("offset", offset).put("sequence", sequence).put("chain", chain.toJson());
        return new Fact(FactTypes.ARRIVED, data.build());
    }
}
