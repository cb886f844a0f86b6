package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill leaves the page cache intact, so only the system calls show that a receipt waits for the disk. */
class SyncIT {
    private static final int ORDERS = 50;
    private static final Pattern ID = Pattern.compile("order-\\d{8}");

    @TempDir
    Path scratch;

    @Test
    void eachSubmissionIsWrittenAndSyncedBeforeItsReceipt() throws Exception {
        assertThat(syncedAtReceipt(trace(Shop.class, scratch, 0, ORDERS, 1)))
                .hasSize(ORDERS)
                .doesNotContainValue(false);
    }

    @Test
    void theCheckCatchesAWriterThatDoesNotWaitForTheDisk() throws Exception {
        assertThat(syncedAtReceipt(trace(Hasty.class, scratch))).hasSize(ORDERS).doesNotContainValue(true);
    }

    private List<String> trace(Class<?> main, Object... arguments) throws Exception {
        Path trace = scratch.resolve("trace");
        List<String> strace = List.of(
                "strace",
                "-f",
                "--seccomp-bpf",
                "-y",
                "-s",
                "16384",
                "-e",
                "trace=pwrite64,write,fsync,fdatasync",
                "-o",
                trace.toString());
        try (Child child = new Child(scratch, strace, main, arguments)) {
            assertThat(child.finish()).as(child::errors).isZero();
        }
        return Files.readAllLines(trace);
    }

    /** For each receipt, whether its id had gone into the write-ahead log and a later sync of that file had succeeded. */
    private static Map<String, Boolean> syncedAtReceipt(List<String> trace) {
        Set<String> written = new HashSet<>();
        Set<String> synced = new HashSet<>();
        Map<String, Set<String>> syncingByThread = new HashMap<>();
        Map<String, Boolean> receipts = new HashMap<>();
        for (String line : trace) {
            String[] parts = line.split(" +", 2);
            String thread = parts[0];
            String call = parts[1];
            List<String> ids =
                    ID.matcher(call).results().map(MatchResult::group).toList();
            if (call.matches("pwrite64\\(\\d+<[^>]*journal\\.db-wal>.*")) {
                written.addAll(ids);
            } else if (call.matches("f(data)?sync\\(\\d+<[^>]*journal\\.db-wal>.*")) {
                syncingByThread.put(thread, Set.copyOf(written));
            } else if (call.matches("write\\(1<[^>]*>, \"receipt .*")) {
                receipts.put(ids.get(0), synced.contains(ids.get(0)));
            }
            // A call that another thread's interrupts ends on a later line.
            if (syncingByThread.containsKey(thread) && !call.endsWith("<unfinished ...>")) {
                Set<String> covered = syncingByThread.remove(thread);
                synced.addAll(call.endsWith("= 0") ? covered : Set.of());
            }
        }
        return receipts;
    }

    /** Writes the same file with SQLite's {@code synchronous = NORMAL}, which syncs only at checkpoints. */
    static final class Hasty {
        private Hasty() {}

        public static void main(String[] arguments) throws SQLException {
            try (Connection journal = DriverManager.getConnection(
                            "jdbc:sqlite:" + arguments[0] + "/journal.db?journal_mode=WAL&synchronous=NORMAL");
                    Statement sql = journal.createStatement()) {
                sql.execute("CREATE TABLE commits (id TEXT)");
                for (int order = 0; order < ORDERS; order++) {
                    sql.execute("INSERT INTO commits VALUES ('" + Shop.id(order) + "')");
                    System.out.println("receipt " + Shop.id(order));
                }
            }
        }
    }
}
