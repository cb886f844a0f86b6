package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows chains of requests and answers from wave to wave, so that one that never ends can be stopped. */
final class Chains {
    private record Size(int requests, int open) {}

    /** Chains of more than one request that are still going, by root. */
    private final Map<Long, Size> tallies = new HashMap<>();

    /** The request whose answer began this wave, or the forwarded fact or overdue timer that did. */
    private @Nullable Lineage parent;

    /** Whether this wave goes on with a chain, as one that begins with a fact from outside does not. */
    boolean isInChain() {
        return parent != null;
    }

    /** The lineage of a request made in this wave. */
    Lineage next(long offset) {
        return link(offset, 1);
    }

    /** The lineage of a timer that this wave sets in the past. It adds to the size of its chain, and not to the depth. */
    Lineage overdue(long offset) {
        return link(offset, 0);
    }

    private Lineage link(long offset, int deeper) {
        if (parent == null) {
            return new Lineage(offset, deeper, 1);
        }
        Size before = tallies.getOrDefault(parent.root(), new Size(0, 0));
        int ordinal = Math.max(before.requests(), parent.ordinal()) + 1;
        tallies.put(parent.root(), new Size(ordinal, before.open() + 1));
        return new Lineage(parent.root(), parent.depth() + deeper, ordinal, parent.crossings());
    }

    /** The lineage of a further item of a list. Together they are one link, since one fact comes of them. */
    Lineage beside(Lineage first, long offset) {
        Size before = tallies.get(first.root());
        if (before == null) {
            return new Lineage(offset, first.depth(), first.ordinal());
        }
        tallies.put(first.root(), new Size(before.requests(), before.open() + 1));
        return first;
    }

    /** A request or timer is cancelled in the middle of this wave. */
    void dropped(Lineage lineage) {
        boolean isOwn = parent != null && parent.root() == lineage.root();
        tallies.computeIfPresent(
                lineage.root(),
                (root, tally) -> tally.open() > 1 || isOwn ? new Size(tally.requests(), tally.open() - 1) : null);
    }

    /** The lineage of a fact that this wave forwards. */
    Lineage crossing(long offset) {
        return parent == null
                ? new Lineage(offset, 0, 0, 1)
                : new Lineage(parent.root(), parent.depth(), parent.ordinal(), parent.crossings() + 1);
    }

    /** This wave begins with a fact from another partition. */
    void arrived(Lineage lineage) {
        endWave();
        parent = lineage;
    }

    /** A request is answered; the requests of this wave descend from it if it {@code continues} its chain. */
    void closed(Lineage lineage, boolean continues) {
        endWave();
        if (!tallies.isEmpty()) {
            tallies.computeIfPresent(lineage.root(), (root, tally) -> new Size(tally.requests(), tally.open() - 1));
        }
        parent = lineage;
        if (!continues) {
            endWave();
        }
    }

    void endWave() {
        if (parent != null && !tallies.isEmpty()) {
            tallies.computeIfPresent(parent.root(), (root, tally) -> tally.open() > 0 ? tally : null);
        }
        parent = null;
    }

    Rows cut() {
        return Rows.of(tallies, (root, tally) -> Row.of("chain", root, tally.requests(), tally.open()));
    }

    void restore(Row row) {
        tallies.put(row.number(1), new Size((int) row.number(2), (int) row.number(3)));
    }
}
