package dev.bowline.outbox;

import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One machine's rows and its counter. Only one batch has positions at a time, so all relays send the same. Rows are changed by
 * their ids, since a scan in MySQL would wait for the application's uncommitted inserts. Thread-safe.
 */
final class OutboxTables {
    private static final long BATCH_BYTES = HeapShare.SUBMISSIONS.atMost(8 << 20);
    private static final int REFUSAL_LENGTH_MAX = 1000;

    /** @param body null if it was not asked for, or is too large for this JVM */
    record Row(
            long id,
            long place,
            Instant time,
            long bytes,
            @Nullable String body) {}

    /** @param next the position after the rows */
    record Batch(List<Row> rows, long next) {}

    /**
     * What was committed at some moment.
     *
     * @param lastId no row had a higher one
     * @param heads the first row that waited and the first that had a position, as far as there were any
     */
    record Survey(CounterRow counter, long lastId, List<Row> heads, long refused) {
        Optional<Instant> oldest() {
            return heads.stream().map(Row::time).min(Instant::compareTo);
        }

        boolean isDoneUpTo(long id) {
            return heads.stream().allMatch(row -> row.id() > id);
        }
    }

    private static final Pattern BEYOND_ASCII = Pattern.compile("\\P{ASCII}");

    private final DataSource source;
    private final String machine;

    /** The index's order. Without its first column H2 sorts the whole backlog, and with it MariaDB does. */
    private final String inOrder;

    private OutboxTables(DataSource source, String machine, String product) {
        this.inOrder = product.equals("H2") ? " ORDER BY machine, place, id" : " ORDER BY place, id";
        this.source = source;
        this.machine = machine;
    }

    static OutboxTables open(DataSource source, String machine) throws SQLException {
        if (machine.endsWith(" ")) {
            throw new IllegalArgumentException(
                    "an outbox cannot be stored as \"" + machine + "\", since SQL may ignore a space at the end");
        }
        return Statements.borrow(source, statements -> {
            OutboxTables tables = new OutboxTables(source, machine, statements.product());
            OutboxSchema.ensure(statements);
            tables.counterOrNew(statements);
            return tables;
        });
    }

    void insert(Connection transaction, Instant time, Body body) throws SQLException {
        JsonObject json = body.toJson();
        String text = inAscii(json);
        long bytes = Math.max(json.footprint(), text.length());
        if (bytes > Body.BYTES_MAX) {
            throw new IllegalArgumentException(machine + " refuses this emission: " + Body.tooLarge(bytes));
        }
        new Statements(transaction)
                .update(
                        "INSERT INTO bowline_outbox (machine, place, written_at, heap_bytes, body) VALUES (?, 0, ?, ?, ?)",
                        machine,
                        time.toEpochMilli(),
                        bytes,
                        text);
    }

    /** A driver may put a question mark for what its character set lacks, in silence. JSON has such characters only in strings. */
    private static String inAscii(Json json) {
        return BEYOND_ASCII
                .matcher(json.toString())
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    /** It takes no lock. Rows that wait are read before those with positions, so that none is missed on its way between them. */
    Survey survey() throws SQLException {
        return Statements.borrow(source, statements -> {
            long lastId = statements
                    .query("SELECT MAX(id) FROM bowline_outbox", row -> row.getLong(1))
                    .get(0);
            List<Row> heads = Stream.concat(first(statements, "= 0", 1).stream(), first(statements, ">= 1", 1).stream())
                    .toList();
            long refused = statements
                    .query(
                            "SELECT COUNT(*) FROM (SELECT id FROM bowline_outbox WHERE machine = ? AND place = -1"
                                    + inOrder + " LIMIT 10000) AS refused",
                            row -> row.getLong(1),
                            machine)
                    .get(0);
            return new Survey(counterOrNew(statements), lastId, heads, refused);
        });
    }

    /** The batch that is under way, or else a new one. The log is known to have reached this position. */
    Batch take(long position) throws SQLException {
        return Statements.borrow(source, statements -> {
            long next = statements.inTransaction(locked -> {
                CounterRow counter = lock(locked, position);
                return counter.delivered() < counter.next() ? counter.next() : number(locked, counter.next());
            });
            List<Row> rows = statements.query(
                    "SELECT id, place, written_at, heap_bytes, CASE WHEN heap_bytes <= ? THEN body END FROM bowline_outbox"
                            + " WHERE machine = ? AND place >= 1 AND place < ?" + inOrder,
                    OutboxTables::row,
                    Body.BYTES_MAX,
                    machine,
                    next);
            return new Batch(rows, next);
        });
    }

    /** Gives positions to the first rows that wait, and returns the position after them. */
    private long number(Statements locked, long from) throws SQLException {
        List<Object[]> numbered = new ArrayList<>();
        long bytes = 0;
        for (Row row : first(locked, "= 0", CounterRow.BATCH_ROWS)) {
            bytes += row.bytes();
            if (bytes > BATCH_BYTES && !numbered.isEmpty()) {
                break;
            }
            numbered.add(new Object[] {from + numbered.size(), row.id()});
        }
        long next = from + numbered.size();
        locked.updateEach("UPDATE bowline_outbox SET place = ? WHERE id = ? AND place = 0", numbered);
        locked.update("UPDATE bowline_outbox_counter SET next_place = ? WHERE machine = ?", next, machine);
        return next;
    }

    /** Deletes a batch that the log has gone past, but for its refused rows. Gives false if another relay was first. */
    boolean finish(Batch batch) throws SQLException {
        List<Object[]> sent = batch.rows().stream()
                .map(row -> new Object[] {row.id(), row.place()})
                .toList();
        return Statements.borrow(
                source,
                statements -> statements.inTransaction(locked -> {
                    lock(locked, batch.next());
                    locked.updateEach("DELETE FROM bowline_outbox WHERE id = ? AND place = ?", sent);
                    String advance =
                            "UPDATE bowline_outbox_counter SET delivered = ? WHERE machine = ? AND delivered < ?";
                    return locked.update(advance, batch.next(), machine, batch.next()) > 0;
                }));
    }

    /** Gives false if the row has left that position. PostgreSQL would take no NUL in the cause. */
    boolean refuse(Row row, String cause) throws SQLException {
        String kept =
                cause.substring(0, Math.min(cause.length(), REFUSAL_LENGTH_MAX)).replace('\0', ' ');
        return change("place = -1, refusal = ? WHERE id = ? AND place = ?", kept, row.id(), row.place());
    }

    boolean retry(long id) throws SQLException {
        return change("place = 0, refusal = NULL WHERE id = ? AND machine = ? AND place = -1", id, machine);
    }

    List<Outbox.Refusal> refused() throws SQLException {
        return Statements.borrow(
                source,
                statements -> statements.query(
                        "SELECT id, written_at, COALESCE(refusal, '') FROM bowline_outbox WHERE machine = ? AND place = -1"
                                + inOrder + " LIMIT 1000",
                        row -> new Outbox.Refusal(
                                row.getLong(1), Instant.ofEpochMilli(row.getLong(2)), row.getString(3)),
                        machine));
    }

    private boolean change(String how, Object... values) throws SQLException {
        return Statements.borrow(
                source, statements -> statements.update("UPDATE bowline_outbox SET " + how, values) > 0);
    }

    private List<Row> first(Statements statements, String place, int rows) throws SQLException {
        return statements.query(
                "SELECT id, place, written_at, heap_bytes, NULL FROM bowline_outbox WHERE machine = ? AND place "
                        + place + inOrder + " LIMIT " + rows,
                OutboxTables::row,
                machine);
    }

    private static Row row(ResultSet row) throws SQLException {
        return new Row(
                row.getLong(1), row.getLong(2), Instant.ofEpochMilli(row.getLong(3)), row.getLong(4), row.getString(5));
    }

    /** An update is the one lock that all these databases have. */
    private CounterRow lock(Statements transaction, long position) throws SQLException {
        transaction.update("UPDATE bowline_outbox_counter SET next_place = next_place WHERE machine = ?", machine);
        CounterRow counter =
                counter(transaction).orElseThrow(() -> new SQLException("the outbox's counter has been deleted"));
        counter.requireNotBehind(position);
        return counter;
    }

    private CounterRow counterOrNew(Statements statements) throws SQLException {
        Optional<CounterRow> found = counter(statements);
        if (found.isPresent()) {
            return found.get();
        }
        CounterRow fresh = new CounterRow(machine, UUID.randomUUID().toString(), CounterRow.FIRST, CounterRow.FIRST);
        try {
            statements.update(
                    "INSERT INTO bowline_outbox_counter (machine, feed_id, next_place, delivered) VALUES (?, ?, ?, ?)",
                    machine,
                    fresh.feedId(),
                    fresh.next(),
                    fresh.delivered());
            return fresh;
        } catch (SQLException unlessAnotherWasFirst) {
            return counter(statements).orElseThrow(() -> unlessAnotherWasFirst);
        }
    }

    private Optional<CounterRow> counter(Statements statements) throws SQLException {
        return statements
                .query(
                        "SELECT feed_id, next_place, delivered FROM bowline_outbox_counter WHERE machine = ?",
                        row -> new CounterRow(machine, row.getString(1), row.getLong(2), row.getLong(3)),
                        machine)
                .stream()
                .findFirst();
    }
}
