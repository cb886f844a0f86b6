package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.LoadPlan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Programmes that are changed with work in flight, in the pure core. It takes the options of {@link SimulationTest}. */
class RandomChangesTest {
    private static final boolean THOROUGH = Boolean.getBoolean("bowline.thorough");
    private static final long FIRST = Long.getLong("bowline.first-seed", 0);
    private static final long SEEDS = Long.getLong("bowline.seeds", THOROUGH ? 200 : 12);
    private static final int STEPS = 80;

    private final Map<String, Long> seen = new TreeMap<>();

    @Test
    void newNamesAndFormsChangeNoOutcome() {
        forEachSeed((seed, editions) -> assertThat(outcomes(seed, editions, true))
                .containsExactlyElementsOf(outcomes(seed, editions(seed), false)));

        assertThat(seen)
                .containsKeys("knot renamed", "bind renamed", "slot renamed", "short form", "long form", "going back");
    }

    @Test
    void aLoadKeepsAllThatItMayNotDropAndDoesWhatItsPlanSays() {
        forEachSeed((seed, editions) -> {
            SplittableRandom random = new SplittableRandom(~seed);
            RandomProgramme source = source(seed);
            PureRun run = started(editions, random.nextBoolean() ? 1000 : 3);
            for (int step = 0; step < STEPS; step++) {
                RandomSteps.take(run, source, 3, random);
                if (random.nextInt(12) == 0) {
                    change(run, editions, random);
                }
            }
            new Audit(run.commits).aBareLogReadsAlike();
            new Audit(run.commits).replayGives(run.state);
            RandomSteps.finish(run);

            Audit audit = new Audit(run.commits);
            audit.eachOpeningHasOneFinalAnswer();
            audit.loadsAndErasuresWereSound(this::see);
            audit.replayGives(run.state);
        });

        assertThat(seen)
                .containsKeys("condition", "deadline", "slot added", "slot removed", "stage removed", "going back")
                .containsKeys("load refused", "state dropped", "ready on retest", "forgotten with requests");
    }

    private void forEachSeed(BiConsumer<Long, Editions> test) {
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            Editions editions = editions(seed);
            try {
                test.accept(seed, editions);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + " failed, on\n" + source(seed) + editions, e);
            }
        }
    }

    private static RandomProgramme source(long seed) {
        return RandomProgramme.ending(new SplittableRandom(seed));
    }

    private static Editions editions(long seed) {
        return new Editions(source(seed), new SplittableRandom(seed).split());
    }

    private static PureRun started(Editions editions, int commitTuples) {
        PureRun run = new PureRun(PureCore.DEFAULTS.limits(), commitTuples);
        run.emit(editions.inForce().definitions());
        return run;
    }

    private static Submission.Programme load(Editions.Edition edition, LoadOptions options) {
        return new Submission.Programme(edition.programme().definitions(), options, Set.of(), null);
    }

    /** Each tuple on a key, without the names and offsets in it. */
    private List<String> outcomes(long seed, Editions editions, boolean respells) {
        SplittableRandom random = new SplittableRandom(~seed);
        RandomProgramme source = source(seed);
        PureRun run = started(editions, 1000);
        for (int step = 0; step < STEPS; step++) {
            RandomSteps.take(run, source, 3, random);
            if (random.nextInt(12) == 0 && respells) {
                Editions.Edition edition = editions.respelt();
                assertThat(run.state.refusalOf(load(edition, LoadOptions.NONE))).isEmpty();
                run.submit(load(edition, LoadOptions.NONE));
                editions.loaded(edition);
                edition.edits().forEach(this::see);
            }
        }
        run.pass(Duration.ofHours(1));
        return run.entries.stream()
                .filter(entry -> entry.tuple().key() != null)
                .map(entry -> entry.time() + " " + entry.tuple().key() + " " + WrittenLog.type(entry) + " "
                        + numbersIn(WrittenLog.data(entry).without("request"))
                                .sorted()
                                .toList())
                .toList();
    }

    /** Zero is left out: the short form shows it for an empty count or sum. */
    private static Stream<String> numbersIn(Json value) {
        if (value instanceof JsonObject object) {
            return object.toMap().values().stream().flatMap(RandomChangesTest::numbersIn);
        } else if (value instanceof JsonArray list) {
            return list.stream().flatMap(RandomChangesTest::numbersIn);
        }
        return value instanceof JsonNumber && !value.equals(Json.of(0)) ? Stream.of(value.toString()) : Stream.empty();
    }

    private void change(PureRun run, Editions editions, SplittableRandom random) {
        run.pass(Duration.ZERO);
        Editions.Edition edition = editions.changed();
        List<Emission> definitions = edition.programme().definitions();
        Set<String> droppable = Set.copyOf(editions.someIds(edition));
        List<String> retested = editions.someKnotIds(edition);
        List<String> rows = Audit.stateOf(run.state);
        List<KeyState> before = RandomProgramme.KEYS.stream().map(run::stateOf).toList();
        int size = run.entries.size();

        LoadPlan plan = run.state.plan(definitions, run.now);
        run.submit(load(edition, new LoadOptions(false, droppable, Set.copyOf(retested))));

        if (!plan.changes().stream().allMatch(change -> change.isAllowedBy(droppable))) {
            assertThat(run.entries).hasSize(size);
            assertThat(Audit.stateOf(run.state)).isEqualTo(rows);
            see("load refused");
            return;
        }
        assertThat(run.state.plan(definitions, run.now).changes())
                .allMatch(change -> change.action() == LoadPlan.Action.UNCHANGED);
        editions.loaded(edition);
        edition.edits().forEach(this::see);
        boolean drops =
                plan.changes().stream().anyMatch(change -> !change.losses().isEmpty());
        see(drops ? "state dropped" : "state kept");
        for (int i = 0; i < before.size(); i++) {
            assertKept(before.get(i), run.stateOf(RandomProgramme.KEYS.get(i)), drops);
        }
        if (random.nextBoolean()) {
            run.restart();
        }
        // The retest of one knot may bring facts to another.
        if (retested.size() == 1) {
            run.pass(Duration.ZERO);
            assertRetestedAsPlanned(DefinitionId.knot(retested.get(0)), plan, run, size);
        }
    }

    private static void assertKept(KeyState before, KeyState after, boolean drops) {
        assertThat(after.closed()).isEqualTo(before.closed());
        assertThat(after.requests())
                .map(request -> request.uid() + request.offset())
                .isEqualTo(before.requests().stream()
                        .map(request -> request.uid() + request.offset())
                        .toList());
        List<Function<KeyState, Stream<?>>> sorts = List.of(
                state -> state.clews().values().stream().flatMap(clew -> numbersIn(clew.without("grade"))),
                state -> state.barriers().values().stream().flatMap(RandomChangesTest::numbersIn),
                state -> state.timers().stream().map(KeyState.Timer::due));
        for (Function<KeyState, Stream<?>> sort : sorts) {
            List<String> was = sort.apply(before).map(String::valueOf).sorted().toList();
            List<String> is = sort.apply(after).map(String::valueOf).sorted().toList();
            assertThat(drops ? was.containsAll(is) : was.equals(is))
                    .as("%s became %s", before, after)
                    .isTrue();
        }
    }

    private static void assertRetestedAsPlanned(DefinitionId knot, LoadPlan plan, PureRun run, int from) {
        List<Entry> readinesses = run.entries.subList(from, run.entries.size()).stream()
                .filter(entry -> entry.tuple().kind() == Kind.KNOT_READY
                        && run.entries.get((int) entry.cause()).tuple().isFact("sys.retest"))
                .toList();
        assertThat((long) readinesses.size())
                .as("%s, by %s", readinesses, plan)
                .isEqualTo(plan.changes().stream()
                        .filter(change -> change.id().equals(knot))
                        .mapToLong(LoadPlan.Change::readyOnRetest)
                        .sum());
    }

    private void see(String event) {
        seen.merge(event, 1L, Long::sum);
    }
}
