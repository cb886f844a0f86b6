package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The states that trims have stored for one log. Each is a {@link Snapshot}'s bytes in {@linkplain Padding padded} parts from 1 on. Part 0 says how many there
 * are; it is written last and deleted first, so a checkpoint exists wholly or not at all.
 */
public final class Checkpoints {
    private static final int KEPT_MAX = 5;

    /** A checkpoint: the commit that it follows, where the log ended then, and its size in bytes. */
    public record Label(long sequence, long nextOffset, int size) {
        private int parts() {
            return (size - 1) / TrimTables.STEP_BYTES + 1;
        }

        String name() {
            return "the checkpoint after commit " + sequence;
        }

        private byte[] encode() {
            return Envelope.seal(out -> {
                out.writeLong(sequence);
                out.writeLong(nextOffset);
                out.writeInt(size);
            });
        }

        private static Label decode(long sequence, byte @Nullable [] bytes) {
            String name = new Label(sequence, 0, 0).name();
            ByteBuffer body = Envelope.open(requireNonNullElse(bytes, new byte[0]), name);
            Label label = Envelope.decode(name, () -> new Label(body.getLong(), body.getLong(), body.getInt()));
            if (label.sequence() != sequence || label.size() < 1) {
                throw new DamagedJournalException(name + " has another stored in its place");
            }
            return label;
        }
    }

    private record Part(long sequence, int number) {}

    private final Sql.Pool database;
    private final String log;

    Checkpoints(Sql.Pool database, String log) {
        this.database = database;
        this.log = log;
    }

    /** Oldest first. It passes over one whose part 0 is damaged. */
    public List<Label> all() {
        return all(damage -> {});
    }

    List<Label> all(Consumer<DamagedJournalException> damaged) {
        return database.read(sql -> {
            List<Label> labels = new ArrayList<>();
            sql.scan(
                    "SELECT after_commit, bytes FROM bowline_checkpoint WHERE log = ? AND part = 0 ORDER BY after_commit",
                    row -> {
                        try {
                            labels.add(Label.decode(row.getLong(1), row.getBytes(2)));
                        } catch (DamagedJournalException e) {
                            damaged.accept(e);
                        }
                        return true;
                    },
                    log);
            return labels;
        });
    }

    /** Nothing if a trim has deleted it since it was listed. A part that is lost is a {@link DamagedJournalException}. */
    public Optional<Snapshot> load(Label label) {
        return read(label).map(bytes -> Snapshot.decode(bytes, label.name()));
    }

    Optional<byte[]> read(Label label) {
        ByteBuffer whole = ByteBuffer.allocate(label.size());
        for (int part = 1; part <= label.parts(); part++) {
            byte[] bytes = read(new Part(label.sequence(), part));
            if (bytes.length != Math.min(whole.remaining(), TrimTables.STEP_BYTES)) {
                if (all().contains(label)) {
                    throw new DamagedJournalException(label.name() + " is damaged: it lacks part " + part);
                }
                return Optional.empty();
            }
            whole.put(bytes);
        }
        return Optional.of(whole.array());
    }

    private byte[] read(Part part) {
        return database
                .read(sql -> sql.query(
                        "SELECT bytes FROM bowline_checkpoint WHERE log = ? AND after_commit = ? AND part = ?",
                        row -> Padding.strip(row.getBytes(1)),
                        log,
                        part.sequence(),
                        part.number()))
                .stream()
                .findFirst()
                .orElse(new byte[0]);
    }

    /** It takes the place of anything that is stored for that commit. */
    void store(long sequence, long nextOffset, byte[] snapshot) {
        delete(stored -> stored == sequence);
        Label label = new Label(sequence, nextOffset, snapshot.length);
        for (int part = 1; part <= label.parts(); part++) {
            int from = (part - 1) * TrimTables.STEP_BYTES;
            int length = Math.min(snapshot.length - from, TrimTables.STEP_BYTES);
            insert(new Part(sequence, part), Padding.around(snapshot, from, length));
        }
        insert(new Part(sequence, 0), label.encode());
    }

    private void insert(Part part, byte[] bytes) {
        database.write(sql -> sql.execute(
                "INSERT INTO bowline_checkpoint VALUES (?, ?, ?, ?)", log, part.sequence(), part.number(), bytes));
    }

    /** Deletes those from before the start, all but a few of the rest, and what a killed trim has left in part. */
    void thin(LogStart start) {
        List<Long> kept =
                spread(all().stream()
                                .filter(label ->
                                        label.sequence() >= start.removed().sequence())
                                .toList())
                        .stream()
                        .map(Label::sequence)
                        .toList();
        delete(sequence -> !kept.contains(sequence));
    }

    /** The first and the last stay. Of the others, the one that leaves the smallest gap goes. */
    private static List<Label> spread(List<Label> all) {
        List<Label> kept = new ArrayList<>(all);
        while (kept.size() > KEPT_MAX) {
            int closest = IntStream.range(1, kept.size() - 1)
                    .boxed()
                    .min(Comparator.comparingLong(
                            i -> kept.get(i + 1).nextOffset() - kept.get(i - 1).nextOffset()))
                    .orElseThrow();
            kept.remove(closest);
        }
        return kept;
    }

    private void delete(LongPredicate unwanted) {
        database
                .read(sql -> sql.query(
                        "SELECT after_commit, part FROM bowline_checkpoint WHERE log = ? ORDER BY after_commit, part",
                        row -> new Part(row.getLong(1), row.getInt(2)),
                        log))
                .stream()
                .filter(part -> unwanted.test(part.sequence()))
                .forEachOrdered(part -> database.write(sql -> sql.execute(
                        "DELETE FROM bowline_checkpoint WHERE log = ? AND after_commit = ? AND part = ?",
                        log,
                        part.sequence(),
                        part.number())));
    }
}
