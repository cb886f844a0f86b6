package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Rows;
import java.util.OptionalLong;

/** The open requests that a controller may be working on: all but those that wait for a caller, or were imported and are held. */
public final class InFlight {
    private InFlight() {}

    /** The commit that made the oldest of them, in the rows of a machine's state. */
    public static OptionalLong oldestCommitIn(Rows state) {
        long[] oldest = {Long.MAX_VALUE};
        // The log's rows come first, and a later section may use the same tags.
        boolean[] isLog = {true};
        state.writeTo(row -> {
            isLog[0] &= !row.tag().equals("next");
            if (isLog[0] && row.tag().equals("open")) {
                OpenRequest request = OpenRequest.fromJson(row.get(1), new Repeats());
                if (!request.work().awaitsCaller() && request.standing() != OpenRequest.Standing.HELD) {
                    oldest[0] = Math.min(oldest[0], request.commit().sequence());
                }
            }
        });
        return oldest[0] == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(oldest[0]);
    }
}
