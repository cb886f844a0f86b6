package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a bare list of tuples into waves. A JSONL log does not say where they end, and another implementation may put facts of
 * its own among them, so this guesses: a wave is over when a processor that follows the log expects nothing more.
 *
 * <p>A tuple is processed only once the next one shows that it had to be, since a {@code wave.halted} further on may say that
 * it never was.
 */
public final class WaveFinder implements Effects {
    /** After this many tuples in a row that were not the ones expected, the log is taken to lack those. */
    private static final int PATIENCE = 10_000;

    private final Processor processor;
    private final Instant time;
    private final Consumer<Wave> waves;
    private final Deque<Tuple> unprocessed = new ArrayDeque<>();
    private final Deque<Emission> expected = new ArrayDeque<>();
    private final BareRequests requests = new BareRequests();
    private Halts halts = new Halts();
    private List<Entry> entries = new ArrayList<>();
    private @Nullable Tuple processing;
    private int submitted;
    private int unexpected;
    private long nextOffset;

    /** Gives each wave, at this time, once the tuple after it has come. */
    public WaveFinder(Strategies strategies, Instant time, Consumer<Wave> waves) {
        this(new MachineState(strategies, 1), time, waves);
    }

    /** One that goes on from this state, which is of no other use afterwards. */
    WaveFinder(MachineState state, Instant time, Consumer<Wave> waves) {
        this.processor = state.processor();
        this.nextOffset = state.log().nextOffset();
        state.log().ledger().openRequests().forEachOrdered(requests::add);
        this.time = time;
        this.waves = waves;
    }

    /** Takes the next tuple, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void accept(Tuple tuple) {
        if (tuple.offset() != nextOffset) {
            throw new IllegalArgumentException("expected offset " + nextOffset + " but found " + tuple.offset());
        }
        nextOffset++;
        if (!followsArrival() && isDerived(tuple)) {
            unexpected = 0;
        } else {
            if ((expected.isEmpty() || ++unexpected > PATIENCE) && !continuesAnswer(tuple) && !followsArrival()) {
                finish();
            }
            submitted += submitted == entries.size() ? 1 : 0;
        }
        entries.add(Entry.bare(tuple, time));
        requests.read(tuple, submitted == entries.size());
        unprocessed.add(tuple);
    }

    private boolean isDerived(Tuple tuple) {
        Halt halt = Halt.in(tuple);
        if (halt != null) {
            processWhile(() -> unprocessed.element().offset() < halt.from());
            if (halt.hidesAll()) {
                unprocessed.clear();
                expected.clear();
            } else {
                expected.removeIf(emission -> !halt.spares(emission));
                halts.add(tuple.key(), halt);
            }
            return true;
        }
        processWhile(expected::isEmpty);
        if (!expected.isEmpty() && ReplayComparison.covers(tuple, expected.element())) {
            expected.remove();
            return true;
        } else if (!(ReplayComparison.looksDerived(tuple) || isOfTheSortExpected(tuple))
                || (expected.isEmpty() && ReplayComparison.makerNamedIn(tuple) == null)) {
            return false;
        }
        // It stands for the first that it equals, or else the last of its sort. The log lacks those before that.
        processWhile(() -> true);
        List<Emission> ahead = List.copyOf(expected);
        List<Object> sort = ReplayComparison.sortOf(tuple.emission());
        int found = IntStream.range(0, ahead.size())
                .filter(i -> ReplayComparison.sortOf(ahead.get(i)).equals(sort))
                .reduce((first, later) -> ReplayComparison.covers(tuple, ahead.get(first)) ? first : later)
                .orElse(isOnAnotherKey(tuple, ahead) ? 0 : -1);
        IntStream.rangeClosed(0, found).forEach(i -> expected.remove());
        if (found < 0 && tuple.isFact(FactTypes.KNOT_EXPIRED)) {
            expectFactOf(tuple.key(), tuple.fact().data());
        }
        return true;
    }

    /** A halt that came to light too late may have kept a deadline, and its {@code expires_as} follows all the same. */
    private void expectFactOf(@Nullable String key, JsonObject expired) {
        for (ActiveDefinition knot :
                processor.topologies().named(DefinitionId.knot(String.valueOf(expired.text("knotId"))), key)) {
            if (knot.definition().body() instanceof Definition.Listen listen
                    && listen.expiry() != null
                    && listen.expiry().writes() != null) {
                expected.addFirst(Emission.fact(key, listen.expiry().writes(), JsonObject.EMPTY));
            }
        }
    }

    /** A fact that a knot or bind writes may have any data, so only its place shows that it was derived. */
    private boolean isOfTheSortExpected(Tuple tuple) {
        return !expected.isEmpty()
                && ReplayComparison.sortOf(tuple.emission()).equals(ReplayComparison.sortOf(expected.element()));
    }

    /** Whether it is the next that is expected but for its key, which other rules may spell otherwise. */
    private static boolean isOnAnotherKey(Tuple tuple, List<Emission> ahead) {
        return !ahead.isEmpty()
                && ReplayComparison.covers(
                        tuple,
                        new Emission(
                                ahead.get(0).kind(), tuple.key(), ahead.get(0).payload()));
    }

    /** All that one unfold sowed was one submission, though its definitions derive nothing. */
    private boolean continuesAnswer(Tuple tuple) {
        Json sower = ReplayComparison.fieldsOf(tuple.emission()).path("emittedBy");
        return !sower.isNull()
                && !entries.isEmpty()
                && sower.equals(ReplayComparison.fieldsOf(
                                entries.get(entries.size() - 1).tuple().emission())
                        .path("emittedBy"));
    }

    /** A fact from another partition is in one wave with the {@code sys.arrived} before it. */
    private boolean followsArrival() {
        return entries.size() == 1 && entries.get(0).tuple().isFact(FactTypes.ARRIVED);
    }

    /** Ends the wave that is under way, if there is one. */
    public void finish() {
        processWhile(() -> true);
        processor.endWave(this);
        halts = new Halts();
        expected.clear();
        unexpected = 0;
        if (!entries.isEmpty()) {
            Wave wave = new Wave(entries, submitted);
            entries = new ArrayList<>();
            submitted = 0;
            waves.accept(wave);
        }
    }

    private void processWhile(BooleanSupplier condition) {
        while (!unprocessed.isEmpty() && condition.getAsBoolean()) {
            processing = unprocessed.remove();
            processor.process(processing, this);
        }
    }

    @Override
    public boolean emit(DefinitionId by, long since, Emission emission) {
        if (processing != null && halts.leaveOut(processing, nextOffset, emission)) {
            return false;
        }
        // A definition that fails here, for want of its strategy, did not fail where the log was written.
        boolean failsHere = processing != null
                && processing.kind().isDefinition()
                && emission.fact().data().has("reason");
        return failsHere || expected.add(emission);
    }

    @Override
    public Instant time() {
        return time;
    }

    @Override
    public long nextOffset() {
        return nextOffset - 1 + expected.size();
    }

    @Override
    public Map<String, Json> openRequests(DefinitionId bind, @Nullable String key) {
        return requests.of(bind, key);
    }

    @Override
    public void heard(DefinitionId by) {}

    @Override
    public void note(String text) {}

    @Override
    public void closed(@Nullable String key) {}
}
