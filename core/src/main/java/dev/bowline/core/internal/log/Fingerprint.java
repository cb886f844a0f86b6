package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.List;

/**
 * A 64-bit hash that tells a repeated submission from another with the same id. Like JSON equality, it ignores key
 * order and how a number is written. It is stored in the journal, so it must never change.
 */
public final class Fingerprint {
    private Fingerprint() {}

    public static long of(List<Emission> emissions) {
        long hash = 0;
        for (Emission emission : emissions) {
            hash = mix(hash, of(emission.kind().wireName()));
            hash = mix(hash, of(Json.of(emission.key())));
            hash = mix(hash, of(emission.payload()));
        }
        return hash;
    }

    static long of(Json value) {
        return of(value, true);
    }

    /** Without the uid of each request or answer in it. A uid counts over all keys, so it depends on what else has happened. */
    static long withoutUids(Json value) {
        return of(value, false);
    }

    private static long of(Json value, boolean withUids) {
        if (value instanceof JsonObject object) {
            long sum = 0;
            for (int i = 0; i < object.size(); i++) {
                if (withUids || !isUid(object.name(i), object)) {
                    sum += mix(of(object.name(i)), of(object.value(i), withUids));
                }
            }
            return mix(1, sum);
        } else if (value instanceof JsonArray array) {
            long hash = 2;
            for (Json item : array) {
                hash = mix(hash, of(item, withUids));
            }
            return hash;
        } else if (value instanceof JsonString string) {
            return mix(3, of(string.value()));
        } else if (value instanceof JsonNumber number) {
            return mix(4, of(number.asDecimal().stripTrailingZeros().toString()));
        }
        return mix(5, of(value.toString()));
    }

    private static boolean isUid(String name, JsonObject in) {
        return name.equals("emittedBy") || (name.equals("uid") && (in.has("bindId") || in.has("knotId")));
    }

    static long of(String text) {
        long hash = text.length();
        for (int i = 0; i < text.length(); i++) {
            hash = mix(hash, text.charAt(i));
        }
        return hash;
    }

    static long mix(long hash, long value) {
        long mixed = (hash * 0x9E3779B97F4A7C15L + value + 1) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 31);
    }
}
