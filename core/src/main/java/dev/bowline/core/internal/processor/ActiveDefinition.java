package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A definition in force, with the state that it keeps. */
public abstract sealed class ActiveDefinition permits KnotCell, Closer, Bind {
    private final Emission definition;
    private final String id;

    ActiveDefinition(Emission definition) {
        this.definition = definition;
        this.id = idOf(definition);
    }

    /** Compiles a definition that is not a removal. It throws whatever its strategy throws. */
    static ActiveDefinition of(Emission definition, Strategies strategies) {
        Fields payload = new Fields(definition.payload());
        if (definition.kind() == Kind.DESCRIPTOR_DEFINED) {
            return definition.payload().has("operator") ? new OperatorBind(definition) : new EmitBind(definition);
        }
        String strategy = payload.text("strategy");
        if (strategy.equals(BuiltIns.CLOSES_ON)) {
            return new Closer(definition);
        }
        JsonObject config = payload.child("config").object();
        return new KnotCell<>(definition, strategies.named(strategy).create(idOf(definition), config));
    }

    /** Why this definition cannot take effect, if it cannot. */
    public static Optional<String> problemWith(Emission definition, Strategies strategies) {
        try {
            if (idOf(definition).isEmpty()) {
                return Optional.of("a definition's id must not be empty");
            } else if (!isRemoval(definition)) {
                of(definition, strategies);
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            String what = definition.kind() == Kind.KNOT_DEFINED ? "knot " : "bind ";
            return Optional.of(what + definition.payload().path("id") + ": " + reasonFor(e));
        }
    }

    static String reasonFor(RuntimeException e) {
        return e instanceof IllegalArgumentException ? Reasons.of(String.valueOf(e.getMessage())) : Reasons.of(e);
    }

    static String idOf(Emission definition) {
        return new Fields(definition.payload()).text("id");
    }

    static boolean isRemoval(Emission definition) {
        return definition.payload().path("removed") == JsonBoolean.TRUE;
    }

    public final String id() {
        return id;
    }

    public final Emission definition() {
        return definition;
    }

    /** The uid of the unfold that sowed it, if one did. */
    public final @Nullable String emittedBy() {
        return definition.payload().text("emittedBy");
    }

    /** The fact types or knot ids that it is indexed under. */
    abstract Set<String> listensTo();

    /** In words, the state that would be lost if it were replaced by this member, or removed. */
    Optional<String> lossUnder(@Nullable ActiveDefinition successor) {
        return Optional.empty();
    }

    /** Leaves force, handing the successor whatever state it may keep. */
    void retire(@Nullable ActiveDefinition successor, Effects effects) {}

    /** A copy of its state that later tuples do not change; nothing if the state cannot be saved. */
    Optional<Rows> cut() {
        return Optional.of(sink -> {});
    }

    /** Takes back one of the rows of {@link #cut}. */
    void restore(Row row) {
        throw row.unknown();
    }
}
