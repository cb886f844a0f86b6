package dev.bowline.benchmarks.machine;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One figure, measured in a JVM of its own. Each checks its results, and throws if they are wrong. */
enum Trial {
    BOWLINE(data -> bowline(data, Payloads.JSON, 0, 0, Shop.WINDOW)),
    BOWLINE_RECORDS(data -> bowline(data, Payloads.RECORDS, 0, 0, Shop.WINDOW)),
    BOWLINE_OPEN_KEYS(data -> bowline(data, Payloads.JSON, 0, Trial.OPEN_KEYS, Shop.WINDOW)),
    BOWLINE_TENFOLD_KEYS(data -> bowline(data, Payloads.JSON, 0, 10 * Trial.OPEN_KEYS, Shop.WINDOW)),
    BOWLINE_OTHER_KNOTS(data -> bowline(data, Payloads.JSON, 10_000, 0, Shop.WINDOW)),
    BOWLINE_SINGLY(data -> bowline(data, Payloads.JSON, 0, 0, 1)),
    BOWLINE_LONE_KEY(Trial::bowlineLoneKey),
    DROOLS(data -> drools(0)),
    DROOLS_OPEN_KEYS(data -> drools(Trial.OPEN_KEYS)),
    DBOS(data -> dbos(false)),
    DBOS_BULK(data -> dbos(true)),
    DBOS_LONE_KEY(data -> dbosLoneKey()),
    POSTGRES(data -> OnPostgres.keysPerSecond(data, false)),
    CLUSTER(data -> OnPostgres.keysPerSecond(data, true)),
    CLUSTER_STORAGE(OnPostgres::clusteredBytesPerKey),
    SYNC(Trial::syncMillis),
    HALF_JOINED(Trial::halfJoinedMebibytes),
    FINISHED("256m", Trial::finishedMebibytes),
    STORAGE(Trial::bytesPerKey),
    RESTART_SHORT(data -> restartMillis(data, 1_000_000)),
    RESTART_LONG(data -> restartMillis(data, 10_000_000)),
    QUESTIONS_SHORT("256m", data -> Questions.millisAndHeap(data, 150_000)),
    QUESTIONS_LONG("256m", data -> Questions.millisAndHeap(data, 3_000_000)),
    EACH(Growth.EACH::microsAndBytes),
    WINDOW(Growth.WINDOW::microsAndBytes),
    DEADLINES("3g", Growth.DEADLINES::microsAndBytes),
    TRIM_INSIDE(data -> TrimStall.measure(data, true)),
    TRIM_OUTSIDE(data -> TrimStall.measure(data, false));

    private static final int OPEN_KEYS = 100_000;
    /** Keys that stay open are numbered from here. */
    private static final int APART = 1_000_000_000;

    private static final int WARM_UPS = 8;
    private static final int ROUND_KEYS = 100_000;
    static final int TUPLES_PER_KEY = 6;

    @com.google.errorprone.annotations.Immutable
    private interface Measurement {
        /** A figure, or an array of them. */
        Object take(Path data) throws Exception;
    }

    final String heap;
    private final Measurement measurement;

    Trial(Measurement measurement) {
        this("2g", measurement);
    }

    Trial(String heap, Measurement measurement) {
        this.heap = heap;
        this.measurement = measurement;
    }

    /** {@code TRIAL FOLDER}: prints the figures. */
    public static void main(String[] arguments) throws Exception {
        Object taken = valueOf(arguments[0]).measurement.take(Path.of(arguments[1]));
        System.out.println(
                taken instanceof double[] several
                        ? Arrays.stream(several).mapToObj(String::valueOf).collect(Collectors.joining(" "))
                        : taken);
    }

    private static double bowline(Path data, Payloads payloads, int otherKnots, int openKeys, int perSubmission)
            throws Exception {
        try (BowlineJoin join = new BowlineJoin(data, payloads, otherKnots, ConfigFactory.empty())) {
            join.open(APART, APART + openKeys, 1);
            double rate = Rounds.keysPerSecond(WARM_UPS, ROUND_KEYS, (from, to) -> join.join(from, to, perSubmission));
            join.check(0, (WARM_UPS + Rounds.MEASURED) * ROUND_KEYS);
            return rate;
        }
    }

    private static double drools(int openKeys) throws Exception {
        DroolsJoin join = new DroolsJoin();
        join.open(APART, APART + openKeys);
        double rate = Rounds.keysPerSecond(WARM_UPS, ROUND_KEYS, join::join);
        join.check(0, (WARM_UPS + Rounds.MEASURED) * ROUND_KEYS);
        return rate;
    }

    private static double dbos(boolean bulk) throws Exception {
        int keys = 1000;
        try (DbosJoin join = new DbosJoin()) {
            double rate = Rounds.keysPerSecond(WARM_UPS, keys, (from, to) -> join.join(from, to, bulk));
            join.check(0, (WARM_UPS + Rounds.MEASURED) * keys);
            return rate;
        }
    }

    private static double bowlineLoneKey(Path data) {
        try (BowlineJoin join = new BowlineJoin(data)) {
            double[] millis =
                    IntStream.range(0, 10_000).mapToDouble(join::loneKey).toArray();
            join.check(0, millis.length);
            return Rounds.medianAfter(millis.length - 500, millis);
        }
    }

    private static double dbosLoneKey() throws Exception {
        int warmUps = 5000;
        try (DbosJoin join = new DbosJoin()) {
            join.join(0, warmUps, false);
            double[] millis = new double[500];
            for (int i = 0; i < millis.length; i++) {
                millis[i] = join.loneKey(warmUps + i);
            }
            join.check(0, warmUps + millis.length);
            return Rounds.medianAfter(0, millis);
        }
    }

    /** The disk's own time for one small synced write. */
    private static double syncMillis(Path data) throws IOException {
        double[] millis = new double[1000];
        try (FileChannel file =
                FileChannel.open(data.resolve("sync"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (int i = 0; i < millis.length; i++) {
                long start = System.nanoTime();
                file.write(ByteBuffer.allocate(4096), 0);
                file.force(false);
                millis[i] = Rounds.millisSince(start);
            }
        }
        return Rounds.medianAfter(0, millis);
    }

    /** A million keys get two of their three facts; after a restart in the same heap, they get the third. */
    private static double halfJoinedMebibytes(Path data) {
        int keys = 1_000_000;
        double live = openAndWeigh(data, keys);
        try (BowlineJoin join = new BowlineJoin(data)) {
            join.finish(0, keys, 2);
            join.check(0, keys);
        }
        return live;
    }

    private static double openAndWeigh(Path data, int keys) {
        try (BowlineJoin join = new BowlineJoin(data)) {
            join.open(0, keys, 2);
            return liveMebibytes();
        }
    }

    private static double finishedMebibytes(Path data) {
        int keys = 10_000_000;
        try (BowlineJoin join = new BowlineJoin(data)) {
            join.join(0, keys, Shop.WINDOW);
            join.check(0, keys);
            return liveMebibytes();
        }
    }

    static double liveMebibytes() {
        System.gc();
        return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / (double) (1 << 20);
    }

    /** All files of the machine, once it has stopped. */
    private static double bytesPerKey(Path data) throws IOException {
        try (BowlineJoin join = new BowlineJoin(data)) {
            join.join(0, ROUND_KEYS, Shop.WINDOW);
            join.check(0, ROUND_KEYS);
        }
        return bytesIn(data) / ROUND_KEYS;
    }

    static double bytesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return (double) files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    /** The time depends on how far the log has grown since its snapshot, so it grows a little between restarts. */
    private static double restartMillis(Path data, int tuples) {
        int keys = tuples / TUPLES_PER_KEY;
        try (BowlineJoin join = new BowlineJoin(data)) {
            join.open(APART, APART + 1000, 2);
            join.join(0, keys, Shop.WINDOW);
        }
        double[] millis = new double[41];
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            try (BowlineJoin join = new BowlineJoin(data)) {
                millis[i] = Rounds.millisSince(start);
                join.join(keys + i * Shop.WINDOW, keys + (i + 1) * Shop.WINDOW, Shop.WINDOW);
                if (i == millis.length - 1) {
                    join.check(0, keys + millis.length * Shop.WINDOW);
                }
            }
        }
        return Rounds.medianAfter(10, millis);
    }
}
