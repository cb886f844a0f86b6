package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A bind in the short form gives the same outcomes as the knots and binds that say it with none of the short form's keys. */
class LongFormTest {
    private static final long FIRST = Long.getLong("bowline.first-seed", 0);
    private static final long SEEDS = Long.getLong("bowline.seeds", 100);
    private static final int STEPS = 50;

    @Test
    void bothFormsGiveTheSameOutcomesAtTheSameTimes() {
        Set<String> seen = new TreeSet<>();
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            TwoForms forms = new TwoForms(new SplittableRandom(seed));

            Map<String, List<String>> outcomes = outcomes(forms.shortForm(), seed, WrittenLog::data, scope -> scope);

            assertThat(outcomes)
                    .as("seed %d, on\n%s\n%s", seed, forms.shortForm(), forms.longForm())
                    .isEqualTo(outcomes(forms.longForm(), seed, forms::asShortFact, forms::asShortScope));
            outcomes.keySet().forEach(type -> forms.features.forEach(feature -> seen.add(type + " with " + feature)));
        }

        assertThat(seen)
                .contains("out with match list", "out with value", "out with standing", "out with no condition")
                .contains("out with data", "out with key", "out with once", "out with gates", "out with carry")
                .contains("lapsed with timeout", "lapsed with idle", "sorry with fails_as", "asked with service");
    }

    /** By type, each as its time, key and data. Requests count as the type {@code asked}. */
    private static Map<String, List<String>> outcomes(
            String yaml, long seed, Function<Entry, JsonObject> factOf, UnaryOperator<JsonObject> scopeOf) {
        SplittableRandom random = new SplittableRandom(~seed);
        PureRun run = new PureRun(PureCore.DEFAULTS.limits(), 1000);
        run.emit(Programme.parse(yaml).definitions());
        for (int step = 0; step < STEPS; step++) {
            String key = random.nextBoolean() ? "x" : "y";
            int choice = random.nextInt(12);
            List<OpenRequest> open = run.requestsOn(key);
            if (choice < 2) {
                run.pass(Duration.ofSeconds(random.nextInt(25)));
            } else if (choice == 2 && !open.isEmpty()) {
                run.fail(open.get(0));
            } else if (choice < 5 && !open.isEmpty()) {
                run.answer(open.get(open.size() - 1), Answer.result(step));
            } else {
                List<Emission> facts = new ArrayList<>();
                do {
                    JsonObject data = JsonObject.of("serial", step * 100 + facts.size(), "size", random.nextInt(4));
                    facts.add(Emission.fact(key, "in." + "abcd".charAt(random.nextInt(4)), data));
                } while (random.nextInt(3) == 0);
                run.emit(facts);
            }
        }
        run.pass(Duration.ofHours(1));

        Map<String, List<String>> outcomes = new TreeMap<>();
        for (Entry entry : run.entries) {
            String type = WrittenLog.type(entry).replace("service.request", "asked");
            if (type.matches("out|lapsed|sorry|asked|bind.rejected|knot.failed")) {
                JsonObject data = type.equals("asked")
                        ? scopeOf.apply(WrittenLog.data(entry).path("scope").asObject())
                        : type.contains(".") ? JsonObject.EMPTY : factOf.apply(entry);
                outcomes.computeIfAbsent(type, unused -> new ArrayList<>())
                        .add(entry.time() + " " + entry.tuple().key() + " " + new TreeMap<String, Json>(data.toMap()));
            }
        }
        return outcomes;
    }
}
