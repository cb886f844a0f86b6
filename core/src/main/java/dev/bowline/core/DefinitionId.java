package dev.bowline.core;

/**
 * Names a knot or a bind. The two may share an id, so the name says which it is.
 *
 * @param name {@code knot:ID} or {@code bind:ID}
 */
public record DefinitionId(String name) {
    private static final String KNOT = "knot:";
    private static final String BIND = "bind:";

    public static DefinitionId knot(String id) {
        return new DefinitionId(KNOT + id);
    }

    public static DefinitionId bind(String id) {
        return new DefinitionId(BIND + id);
    }

    /** What a tuple that is a definition defines. */
    public static DefinitionId definedBy(Emission definition) {
        String id = String.valueOf(definition.payload().text("id"));
        return definition.kind() == Kind.KNOT_DEFINED ? knot(id) : bind(id);
    }

    public boolean namesKnot() {
        return name.startsWith(KNOT);
    }

    public String id() {
        return name.substring(KNOT.length());
    }

    /** As in a sentence: "knot paid". */
    @Override
    public String toString() {
        return name.replaceFirst(":", " ");
    }
}
