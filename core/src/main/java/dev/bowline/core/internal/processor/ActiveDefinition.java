package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.waiting.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A definition in force, with the state that it keeps. */
public abstract sealed class ActiveDefinition permits KnotCell, Marker, Bind {
    private final Definition definition;

    /** Its id as tuples give it. */
    final String name;

    ActiveDefinition(Definition definition) {
        this.definition = definition;
        this.name = definition.id().id();
    }

    public final DefinitionId id() {
        return definition.id();
    }

    public final Definition definition() {
        return definition;
    }

    /** The fact types or knot ids that it is indexed under. */
    abstract Set<String> listensTo();

    /** Its clew or barrier on this key, if it has one. */
    public @Nullable Wait<?> heldOn(@Nullable String key) {
        return null;
    }

    /** About how much heap it holds for this key. */
    long footprintOn(@Nullable String key) {
        return 0;
    }

    /** Takes the state of a definition that a load has replaced with it, and says whether it could. See {@link Handover#keeps}. */
    boolean takeOver(ActiveDefinition predecessor, Map<String, String> keeps, Effects effects) {
        return false;
    }

    /** Leaves force with no {@link Handover}, giving the successor whatever state it may keep. */
    void retire(@Nullable ActiveDefinition successor, Effects effects) {}

    /** Drops all that it holds on a key. */
    void forget(@Nullable String key, Effects effects) {}

    /**
     * Brings its state in line with a logged tuple of its own that replay did not give as the log has it.
     *
     * @param acted whether replay gave another in its place, and so has done all but what depends on the content
     */
    void follow(Tuple logged, boolean acted, Effects effects) {}

    /** A copy of its state that later tuples do not change; nothing if the state cannot be saved. */
    Optional<Rows> cut() {
        return Optional.of(sink -> {});
    }

    /** Takes back one of the rows of {@link #cut}. */
    void restore(Row row) {
        throw row.unknown();
    }

    /** As {@link CorrelationId#numberIn}. */
    static OptionalLong numberIn(Tuple logged, char mark) {
        return CorrelationId.numberIn(String.valueOf(logged.fact().data().text("uid")), mark);
    }
}
