package dev.bowline.core.internal.knot;

import dev.bowline.core.Fact;
import dev.bowline.core.Knot;
import java.util.Optional;

/** A knot that can also say what a clew is waiting for, and go into a snapshot. */
public interface BuiltInKnot<C> extends Knot<C>, Knot.ClewCodec<C> {
    Progress progress(C clew);

    /** About how much heap the clew takes. Takes constant time. */
    long footprint(C clew);

    /** Whether each fact of this type may add to a clew, rather than replace a part of it. */
    boolean gathers(String factType);

    default boolean usesStandardIntegrator() {
        return false;
    }

    /** Whether the fact, though it matches, means nothing to this clew and so cannot make it ready. */
    default boolean ignores(C clew, Fact fact) {
        return false;
    }

    /** The clew after this fact, in a replay whose log lacks what {@link #wind} asked for. */
    default C windWithoutAsking(C clew, Fact fact) {
        throw new UnsupportedOperationException("this knot asks for nothing");
    }

    /** The clew once the log has this {@code inference.request}, which replay did not give as it is. */
    default C asked(C clew, String uid, int number) {
        return clew;
    }

    @Override
    default C reset(C clew) {
        return emptyClew();
    }

    @Override
    default Optional<ClewCodec<C>> codec() {
        return Optional.of(this);
    }
}
