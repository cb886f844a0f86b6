package dev.bowline.membrane.internal.schema;

import dev.bowline.core.internal.Decimals;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/** Finds an item that a list holds twice, by sorting hashes that no sender can make collide. */
final class Duplicates {
    private static final long SEED = new SecureRandom().nextLong();

    private Duplicates() {}

    static Optional<Json> firstIn(JsonArray list) {
        long[] byHash = new long[list.size()];
        Arrays.setAll(byHash, position -> (hash(list.get(position)) << Integer.SIZE) | position);
        Arrays.sort(byHash);
        for (int i = 1; i < byHash.length; i++) {
            Json item = list.get((int) byHash[i]);
            for (int j = i - 1; j >= 0 && byHash[j] >> Integer.SIZE == byHash[i] >> Integer.SIZE; j--) {
                if (item.equals(list.get((int) byHash[j]))) {
                    return Optional.of(item);
                }
            }
        }
        return Optional.empty();
    }

    private static long hash(Json value) {
        long hash = mix(SEED, value.describe().hashCode());
        if (value instanceof JsonObject object) {
            long fields = 0;
            for (int i = 0; i < object.size(); i++) {
                fields += mix(mixAll(hash, object.name(i)), hash(object.value(i)));
            }
            return mix(hash, fields);
        } else if (value instanceof JsonArray array) {
            for (Json item : array) {
                hash = mix(hash, hash(item));
            }
            return hash;
        } else if (value instanceof JsonNumber number) {
            return mixAll(hash, Decimals.shortest(number.asDecimal()).toString());
        }
        return mixAll(hash, value instanceof JsonString text ? text.value() : value.toString());
    }

    private static long mixAll(long start, String text) {
        long hash = start;
        for (int i = 0; i < text.length(); i++) {
            hash = mix(hash, text.charAt(i));
        }
        return hash;
    }

    private static long mix(long hash, long next) {
        long mixed = (hash + next) * 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ (mixed >>> 32)) * (SEED | 1);
        return mixed ^ (mixed >>> 29);
    }
}
