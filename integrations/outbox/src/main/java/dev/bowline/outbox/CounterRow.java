package dev.bowline.outbox;

/**
 * A machine's row in {@code bowline_outbox_counter}. The log's position lies between its two numbers, unless the database or the
 * journal has gone back in time.
 *
 * @param feedId tells these tables from any that take their place
 * @param next the first position that no row has been given
 * @param delivered the rows before this position have been deleted
 */
record CounterRow(String machine, String feedId, long next, long delivered) {
    /** Positions start above the {@code place} of a row that waits. */
    static final long FIRST = 1;

    /** The most positions that are given at once, and so the furthest that one partition's log can be ahead of another's. */
    static final int BATCH_ROWS = 1000;

    /** The tables and the log disagree, and a person must say how to go on. */
    static final class Mismatch extends IllegalStateException {
        Mismatch(String message) {
            super(message);
        }
    }

    /** For a position that the log had before this was read. The log would pass over new rows that were given old positions. */
    void requireNotBehind(long position) {
        if (next < position) {
            throw mismatch(
                    "its counter is at " + next + ", but the log is at " + position
                            + ", as after a restore of the database. Rows from before the restore may be on the log already:"
                            + " set those aside",
                    "next_place = " + (position + BATCH_ROWS) + ", delivered = " + position,
                    "next_place = " + next);
        }
    }

    /** For a position that the log had after this was read. */
    void requireNotAhead(long position) {
        if (position < delivered) {
            throw mismatch(
                    "it has deleted its rows before position " + delivered + ", but the log is at " + position
                            + ", as after a restore of the journal. Restore a later journal, or else accept the loss of "
                            + (delivered - position) + " rows",
                    "delivered = " + position,
                    "delivered = " + delivered);
        }
    }

    private Mismatch mismatch(String what, String set, String unchanged) {
        return new Mismatch(what + ", and run: UPDATE bowline_outbox_counter SET " + set + " WHERE machine = '"
                + machine.replace("'", "''") + "' AND " + unchanged);
    }
}
