package dev.bowline.fuzz;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.BareLog;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.CommitStore.Stored;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.Snapshot;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.SqlCommits;
import dev.bowline.persistence.internal.StoredHistory;
import dev.bowline.persistence.internal.TrimSession;
import dev.bowline.persistence.internal.TrimTables;
import dev.bowline.persistence.internal.migration.CommitMigration;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** The stored formats, and logs as JSONL. Each input is given a sound checksum, so that it reaches the decoder. */
final class JournalTargets {
    private static final CommitStamp FIRST = new CommitStamp(1, "epoch", true);

    static final List<Target> ALL = List.of(
            new Target(
                    "commit",
                    DamagedJournalException.class,
                    JournalTargets::commit,
                    () -> Stream.concat(
                                    logs().map(log -> CommitCodec.encode(inOneCommit(lines(log)))),
                                    Target.files("commit.bin", "persistence/src"))
                            .map(JournalTargets::body)),
            new Target("migration", DamagedJournalException.class, JournalTargets::migration, JournalTargets::released),
            new Target(
                    "snapshot",
                    DamagedJournalException.class,
                    body -> restore(sealed(2, body)),
                    () -> states().map(state -> body(new Snapshot(FIRST, state).encode()))),
            Target.ofJson(
                    "snapshot-rows",
                    DamagedJournalException.class,
                    JournalTargets::rows,
                    () -> states().map(JournalTargets::toJson)),
            new Target("index", DamagedJournalException.class, JournalTargets::index, () -> Stream.of(new byte[64])),
            new Target("jsonl", IllegalArgumentException.class, log -> importLog(lines(log)), JournalTargets::logs),
            Target.ofJson(
                    "log",
                    IllegalArgumentException.class,
                    JournalTargets::renumbered,
                    () -> logs().map(log -> JsonArray.copyOf(lines(log)))));

    private JournalTargets() {}

    private static void commit(byte[] body) {
        try (JournalReader journal = reader(List.of(new Stored(1, sealed(2, body))), Optional.empty())) {
            journal.entries(1, 1, 0).map(entry -> entry.tuple().toString()).forEach(line -> {});
            long tuples = replay(journal.commit(1).decode()).log().nextOffset();
            if (tuples > 0) {
                new StoredHistory(journal, Strategies.standard(), 1).causes(tuples - 1, Integer.MAX_VALUE);
            }
        }
    }

    private static void migration(byte[] body) {
        try (JournalReader journal = reader(List.of(new Stored(1, sealed(1, body))), Optional.empty())) {
            CommitMigration.run(journal, Strategies.standard(), 1);
        }
    }

    /** Hardly any change to deflated bytes inflates, so this is how the rows within are reached. */
    private static void rows(Json state) {
        List<Json> cells = state instanceof JsonArray all ? all.items() : List.of();
        List<Row> rows = cells.stream()
                .map(row -> row instanceof JsonArray list ? new Row(list) : Row.of(row))
                .toList();
        restore(new Snapshot(FIRST, rows::forEach).encode());
    }

    private static void restore(byte[] snapshot) {
        new MachineState(Strategies.standard(), 1)
                .restore(Snapshot.decode(snapshot).rows());
    }

    /** The input is a page, and changes to the numbers of one segment of the seven that the next one is merged with. */
    private static void index(byte[] input) throws SQLException {
        ByteBuffer changes = ByteBuffer.wrap(Arrays.copyOf(input, 32));
        byte[] page = sealed(2, Arrays.copyOfRange(input, Math.min(32, input.length), input.length));
        try (Sql sql = new Sql(DriverManager.getConnection("jdbc:sqlite::memory:"), IllegalStateException::new)) {
            KeyIndex.TABLES.forEach(sql::execute);
            for (long commit = 1; commit <= 7; commit++) {
                ByteBuffer change = commit == 4 ? changes : ByteBuffer.allocate(32);
                long last = commit ^ change.getLong();
                sql.execute(
                        "INSERT INTO bowline_index_segment VALUES ('', ?, ?, ?, ?, ?)",
                        commit,
                        last,
                        change.getInt(),
                        change.getInt(),
                        1 ^ change.getLong());
                sql.execute("INSERT INTO bowline_index_page VALUES ('', ?, ?, 0, ?)", commit, last, page);
            }
            try (JournalReader journal = reader(Empty.COMMITS, Optional.of(new KeyIndex(new OneConnection(sql), "")))) {
                journal.entriesOn("key", 1, 8, 0).forEach(entry -> {});
                journal.updateIndex(Empty.COMMITS.size());
                journal.backwards("key", 0, 8).forEach(entry -> {});
            }
        }
    }

    /** So that a tuple can be dropped or repeated. */
    private static void renumbered(Json log) {
        JsonArray tuples = log.asArray();
        importLog(IntStream.range(0, tuples.size())
                .<Json>mapToObj(offset -> tuples.get(offset).asObject().with("offset", offset))
                .toList());
    }

    /** What {@code explain} and {@code import} do with a log. What an import would store must be read back as it is. */
    private static void importLog(List<Json> log) {
        Commit commit = inOneCommit(log);
        if (!CommitCodec.decode(CommitCodec.encode(commit)).tuples().equals(commit.tuples())) {
            throw new AssertionError("the log would not survive its import");
        }
    }

    private static Commit inOneCommit(List<Json> log) {
        List<Wave> waves = new ArrayList<>();
        BareLog bare = new BareLog(Strategies.standard(), commit -> waves.addAll(commit.waves()));
        log.forEach(line -> bare.accept(Tuple.fromJson(line)));
        bare.finish().readModel().explain(null);
        if (bare.firstOffset() > 0) {
            throw new IllegalArgumentException("a first commit starts at offset 0");
        }
        return new Commit(FIRST, Rules.UNKNOWN, 0, waves, List.of(), 0, null);
    }

    private static MachineState replay(Commit commit) {
        MachineState state = new MachineState(Strategies.standard(), 1);
        state.replay(commit, change -> {}, difference -> {});
        return state;
    }

    private static Stream<byte[]> logs() {
        return Stream.concat(
                Target.files("expected.jsonl", "actors/src"), Target.files("log.jsonl", "app/src/test/resources"));
    }

    private static List<Json> lines(byte[] log) {
        List<Json> lines = new ArrayList<>();
        try {
            Json.parseEach(new ByteArrayInputStream(log), (line, number) -> lines.add(line));
        } catch (IOException e) {
            throw new IllegalArgumentException("the log cannot be read", e);
        }
        return lines;
    }

    private static Stream<Rows> states() {
        return logs().flatMap(log -> replay(inOneCommit(lines(log))).cut().stream());
    }

    private static Json toJson(Rows state) {
        List<Json> rows = new ArrayList<>();
        state.writeTo(row -> rows.add(row.cells()));
        return JsonArray.copyOf(rows);
    }

    /** The first few commits of each journal that the first release wrote. */
    private static Stream<byte[]> released() {
        return Target.paths("journal.db", "app/src/test/resources").stream().flatMap(file -> {
            String url = "jdbc:sqlite:" + file.toUri() + "?immutable=1";
            try (Sql sql = new Sql(DriverManager.getConnection(url), IllegalStateException::new)) {
                return sql.query("SELECT bytes FROM commits LIMIT 8", row -> body(row.getBytes(1))).stream();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static byte[] body(byte[] sealed) {
        return Arrays.copyOfRange(sealed, 1, sealed.length - Integer.BYTES);
    }

    private static byte[] sealed(int version, byte[] body) {
        ByteBuffer sealed = ByteBuffer.allocate(1 + body.length + Integer.BYTES);
        CRC32C crc = new CRC32C();
        crc.update(sealed.put((byte) version).put(body).array(), 0, 1 + body.length);
        return sealed.putInt((int) crc.getValue()).array();
    }

    private static JournalReader reader(List<Stored> commits, Optional<KeyIndex> index) {
        return new JournalReader("m", new InMemory(commits, index), new MachineFolder(Path.of("none")).blobs());
    }

    /** Enough commits for an eighth segment. */
    private static final class Empty {
        static final List<Stored> COMMITS = LongStream.rangeClosed(1, 7 + KeyIndex.SEGMENT_COMMITS)
                .mapToObj(sequence ->
                        new Commit(new CommitStamp(sequence, "", false), Rules.TODAY, 0, List.of(), List.of(), 0, null))
                .map(commit -> new Stored(commit.sequence(), CommitCodec.encode(commit)))
                .toList();
    }

    private record OneConnection(Sql sql) implements Sql.Pool {
        @Override
        public <T> T read(Function<Sql, T> work) {
            return work.apply(sql);
        }

        @Override
        public void write(Consumer<Sql> work) {
            work.accept(sql);
        }
    }

    private record InMemory(List<Stored> commits, Optional<KeyIndex> index) implements SqlCommits {
        @Override
        public List<Stored> read(long from, long to) {
            return commits.stream()
                    .filter(commit -> commit.sequence() >= from && commit.sequence() <= to)
                    .toList();
        }

        @Override
        public long highest() {
            return commits.size();
        }

        @Override
        public Optional<Stored> loadSnapshot() {
            return Optional.empty();
        }

        @Override
        public Optional<TrimTables> trimTables() {
            return Optional.empty();
        }

        @Override
        public TrimSession beginTrim() {
            throw new UnsupportedOperationException("these commits are only read");
        }

        @Override
        public void replace(List<Stored> migrated) {}

        @Override
        public void close() {}
    }
}
