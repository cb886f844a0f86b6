package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.op.Cpu;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The loops of a filtration, numbered by birth, and sums of them over GF(2). Null is the empty sum.
 *
 * <p>A loop dies by becoming a sum of older ones. Sums that hold it are rewritten only when they are next read, which most
 * never are.
 */
final class Loops {
    /** What a loop takes beside its sum: its entries here, and its bar. */
    private static final int LOOP_BYTES = 96;

    /** What a sum takes beside its terms. */
    private static final int SUM_BYTES = 48;

    private static final int[] NO_NUMBERS = {};
    private static final long[] NO_BITS = {};

    /** Is told of each loop. */
    interface Found {
        void loop(double birth, double death);
    }

    /** Its terms are in a list or in a set of bits, whichever is smaller. Edges share it, so a rewrite serves them all. */
    static final class Sum {
        private int[] numbers = NO_NUMBERS;
        private long[] bits = NO_BITS;

        /** How many loops had died when it was last known to hold none of them. */
        private int deaths;

        private long bytes() {
            return (long) numbers.length * Integer.BYTES + (long) bits.length * Long.BYTES;
        }
    }

    /** @param sum the loop itself while it lives, and then the older ones that it equals */
    private record Loop(float birth, Sum sum) {}

    private final Cpu cpu;
    private final Found found;
    private final List<Loop> loops = new ArrayList<>();
    private long[] dead = new long[1];
    private int deaths;

    /** The sum in hand, as bits. Those outside the words {@code low} to {@code high} are 0. */
    private long[] total = new long[1];

    private int low = Integer.MAX_VALUE;
    private int high = -1;

    /** Bytes that were reserved, and that sums gave up by shrinking. */
    private long spare;

    Loops(Cpu cpu, Found found) {
        this.cpu = cpu;
        this.found = found;
    }

    boolean anyAlive() {
        return deaths < loops.size();
    }

    /** A new loop. */
    Sum start(float birth) {
        int number = loops.size();
        if (number / 64 == total.length) {
            total = Arrays.copyOf(total, 2 * total.length);
            dead = Arrays.copyOf(dead, total.length);
        }
        take(LOOP_BYTES + SUM_BYTES);
        Sum sum = new Sum();
        flip(number);
        moveTotalTo(sum);
        loops.add(new Loop(birth, sum));
        return sum;
    }

    @Nullable
    Sum add(@Nullable Sum first, @Nullable Sum second) {
        Sum a = current(first);
        Sum b = current(second);
        if (a == b) {
            return null;
        } else if (a == null || b == null) {
            return a == null ? b : a;
        }
        addToTotal(a);
        addToTotal(b);
        if (youngest() < 0) {
            return null;
        }
        take(SUM_BYTES);
        Sum sum = new Sum();
        moveTotalTo(sum);
        return current(sum);
    }

    /** Fills a triangle that has these sides. Unless they sum to nothing already, the youngest loop of their sum dies. */
    void fill(@Nullable Sum first, @Nullable Sum second, @Nullable Sum third, float length) {
        Sum a = current(first);
        Sum b = current(second);
        Sum c = current(third);
        if ((a == null && b == c) || (b == null && a == c) || (c == null && a == b)) {
            return;
        }
        addToTotal(a);
        addToTotal(b);
        addToTotal(c);
        int number = youngest();
        if (number >= 0) {
            cpu.checkCancelled();
            dead[number / 64] |= 1L << number;
            deaths++;
            flip(number);
            moveTotalTo(loops.get(number).sum());
            found.loop(loops.get(number).birth(), length);
        }
    }

    /** Tells of those that never die. */
    void end() {
        for (int number = 0; number < loops.size(); number++) {
            if (!isDead(number)) {
                found.loop(loops.get(number).birth(), Double.POSITIVE_INFINITY);
            }
        }
    }

    /** The same sum in living loops. A single loop is always the same object, so most sums compare by identity. */
    private @Nullable Sum current(@Nullable Sum sum) {
        if (sum == null) {
            return null;
        }
        if (sum.deaths != deaths && holdsDead(sum)) {
            rewrite(sum);
        }
        sum.deaths = deaths;
        if (sum.numbers.length == 1) {
            return loops.get(sum.numbers[0]).sum();
        }
        return sum.bytes() == 0 ? null : sum;
    }

    private boolean holdsDead(Sum sum) {
        for (int number : sum.numbers) {
            if (isDead(number)) {
                return true;
            }
        }
        for (int word = 0; word < sum.bits.length; word++) {
            if ((sum.bits[word] & dead[word]) != 0) {
                return true;
            }
        }
        return false;
    }

    private boolean isDead(int number) {
        return (dead[number / 64] >>> number & 1) != 0;
    }

    /** Youngest first, since what replaces a loop is older, and may have died too. */
    private void rewrite(Sum sum) {
        addToTotal(sum);
        for (int word = high; word >= low; word--) {
            while ((total[word] & dead[word]) != 0) {
                int number = highest(word, total[word] & dead[word]);
                flip(number);
                addToTotal(loops.get(number).sum());
            }
        }
        moveTotalTo(sum);
    }

    private void addToTotal(@Nullable Sum sum) {
        if (sum == null) {
            return;
        }
        for (int number : sum.numbers) {
            flip(number);
        }
        long[] bits = sum.bits;
        if (bits.length > 0) {
            long[] total = this.total;
            for (int word = 0; word < bits.length; word++) {
                total[word] ^= bits[word];
            }
            low = 0;
            high = Math.max(high, bits.length - 1);
        }
    }

    private void flip(int number) {
        int word = number / 64;
        total[word] ^= 1L << number;
        low = Math.min(low, word);
        high = Math.max(high, word);
    }

    /** The youngest loop in the total, or −1. It leaves {@code high} at that loop's word. */
    private int youngest() {
        for (; high >= low; high--) {
            if (total[high] != 0) {
                return highest(high, total[high]);
            }
        }
        low = Integer.MAX_VALUE;
        high = -1;
        return -1;
    }

    private static int highest(int word, long bits) {
        return 64 * word + 63 - Long.numberOfLeadingZeros(bits);
    }

    /** Leaves the total empty. */
    private void moveTotalTo(Sum sum) {
        spare += sum.bytes();
        int words = youngest() / 64 + 1;
        int count = 0;
        for (int word = low; word <= high; word++) {
            count += Long.bitCount(total[word]);
        }
        if (count > 2 * words) {
            take((long) words * Long.BYTES);
            sum.numbers = NO_NUMBERS;
            sum.bits = Arrays.copyOf(total, words);
            Arrays.fill(total, 0, words, 0);
        } else {
            take((long) count * Integer.BYTES);
            sum.numbers = new int[count];
            sum.bits = NO_BITS;
            for (int i = 0; i < count; i++) {
                sum.numbers[i] = youngest();
                flip(sum.numbers[i]);
            }
        }
        low = Integer.MAX_VALUE;
        high = -1;
        sum.deaths = deaths;
    }

    private void take(long bytes) {
        if (bytes > spare) {
            cpu.reserve(bytes - spare);
        }
        spare = Math.max(0, spare - bytes);
    }
}
