package dev.bowline.persistence.internal;

import dev.bowline.core.Bookmark;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Commits that follow one another, with every field drawn at random. They are not what any programme would derive. */
final class RandomCommits {
    private static final List<Kind> KINDS = List.of(Kind.values());

    private final Random random;
    private final Supplier<String> keys;
    private long sequence;
    private long offset;

    RandomCommits(Random random, Supplier<String> keys) {
        this.random = random;
        this.keys = keys;
    }

    Commit next(int waveCount) {
        long first = offset;
        List<Wave> waves = Stream.generate(this::wave).limit(waveCount).toList();
        List<Bookmark> bookmarks = Stream.generate(() -> new Bookmark(text(), random.nextLong(), data()))
                .limit(random.nextInt(3))
                .toList();
        CommitStamp stamp = new CommitStamp(++sequence, text(), random.nextBoolean());
        return new Commit(
                stamp, random.nextInt(Rules.TODAY + 1), first, waves, bookmarks, random.nextLong(sequence), null);
    }

    private Wave wave() {
        Instant time = random.nextBoolean() ? Samples.TIME : Instant.ofEpochMilli(random.nextLong(-9, 1L << 42));
        List<Entry> entries =
                Stream.generate(() -> entry(time)).limit(random.nextInt(1, 5)).toList();
        boolean hasId = random.nextInt(3) == 0;
        return new Wave(
                entries,
                random.nextInt(entries.size() + 1),
                hasId ? text() : null,
                hasId ? random.nextLong() : 0,
                random.nextBoolean() ? random.nextLong() : 0);
    }

    private Entry entry(Instant time) {
        Kind kind = random.nextBoolean() ? Kind.FACT : KINDS.get(random.nextInt(KINDS.size()));
        JsonObject payload = random.nextInt(4) > 0
                ? JsonObject.of("factType", "t" + text(), "data", data())
                : JsonObject.of("data", data(), "factType", "t");
        Entry entry = new Entry(
                new Tuple(offset, kind, keys.get(), payload),
                time,
                Trace.NONE,
                random.nextBoolean() ? null : definition(),
                earlier(),
                earlier(),
                Stream.generate(this::definition).limit(random.nextInt(4)).toList(),
                Stream.generate(this::text).limit(random.nextInt(3)).toList());
        offset++;
        return entry;
    }

    private long earlier() {
        return random.nextBoolean() ? offset - 1 : random.nextBoolean() ? Entry.NONE : random.nextLong(offset + 1);
    }

    private DefinitionId definition() {
        return random.nextBoolean() ? DefinitionId.knot(text()) : DefinitionId.bind(text());
    }

    private JsonObject data() {
        JsonObject small = JsonObject.of("n", random.nextInt(), "text", text());
        if (random.nextInt(20) > 0) {
            return small;
        }
        JsonObject large = small.with("long", new JsonString("y".repeat(random.nextInt(200, 400))));
        return JsonObject.of("twice", JsonArray.of(large, null, large), "", small);
    }

    private String text() {
        return "я🪢".repeat(random.nextInt(2)) + "a".repeat(random.nextInt(3));
    }
}
