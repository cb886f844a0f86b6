package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Code.Instruction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A program's code, arranged to sweep down a tile of the grid one row in each turn. A value that reads its neighbours
 * lags a row behind them, so each value needs only its last few rows kept, in registers or in the cache.
 *
 * <p>On turn t, a statement computes the row t − lag. A sweep of some rows starts {@link #halo} turns before the first
 * and ends as many after the last, and has as many spare columns on either side. What is computed there is thrown away.
 */
public final class Pipeline {
    /**
     * Computes a row of one value.
     *
     * @param history for how many later turns the row is needed
     */
    public record Statement(int value, Term term, int lag, int history) {}

    /** The cells as a sweep sees them. */
    public record Area(int width, int height) {}

    private static final int UNUSED = Integer.MAX_VALUE;

    private final Code code;
    private final int[] lags;
    private final int[] histories;
    private final BitSet stated = new BitSet();
    private final List<Statement> statements = new ArrayList<>();
    private final int halo;

    /**
     * Arranges the code.
     *
     * @param termSizeMax the most that a statement may have, where an operation counts one and a row two
     * @param alone the operators that share a statement with no other
     */
    public Pipeline(Code code, int termSizeMax, Predicate<Operator> alone) {
        this.code = code;
        this.lags = new int[code.size()];
        this.histories = new int[code.size()];
        List<Integer> roots =
                Stream.concat(code.outputs().stream(), code.checks().stream()).toList();
        roots.forEach(stated::set);
        this.halo = assignLags(roots);
        cutIntoStatements(termSizeMax, operator -> !operator.isArithmetic() || alone.test(operator));
        List<Term> terms =
                stated.stream().mapToObj(value -> define(value, lags[value])).toList();
        stated.stream()
                .forEach(value -> statements.add(
                        new Statement(value, terms.get(statements.size()), lags[value], histories[value])));
    }

    public Code code() {
        return code;
    }

    /** In the order of a turn. Each output and check has one. */
    public List<Statement> statements() {
        return statements;
    }

    public int halo() {
        return halo;
    }

    public Area areaOf(Shape shape) {
        return code.needsPlace() ? new Area(shape.columns(), shape.rows()) : new Area(shape.length(), 1);
    }

    /** A root lags as little as it can, and all else as much as it can, which leaves the least to keep. */
    private int assignLags(List<Integer> roots) {
        int[] least = new int[code.size()];
        for (int value = 0; value < code.size(); value++) {
            for (int operand : code.get(value).operands()) {
                least[value] = Math.max(least[value], least[operand] + reach(value));
            }
        }
        Arrays.fill(lags, UNUSED);
        roots.forEach(root -> lags[root] = least[root]);
        for (int value = code.size() - 1; value >= 0; value--) {
            for (int operand : usedOperands(value)) {
                lags[operand] = Math.min(lags[operand], lags[value] - reach(value));
            }
        }
        return roots.stream().mapToInt(root -> least[root]).max().orElseThrow();
    }

    private int reach(int value) {
        return code.get(value).operator().isNeighbour() ? 1 : 0;
    }

    private List<Integer> usedOperands(int value) {
        return lags[value] == UNUSED ? List.of() : code.get(value).operands();
    }

    /** A value is part of its reader's statement if it has only one reader, on the same row, and there is room. */
    private void cutIntoStatements(int termSizeMax, Predicate<Operator> alone) {
        int[] readers = new int[code.size()];
        for (int value = 0; value < code.size(); value++) {
            usedOperands(value).forEach(operand -> readers[operand]++);
        }
        for (int value = 0; value < code.size(); value++) {
            for (int operand : usedOperands(value)) {
                boolean apart = readers[operand] > 1
                        || lags[operand] != lags[value]
                        || alone.test(code.get(operand).operator())
                        || alone.test(code.get(value).operator());
                if (reach(value) > 0 || (apart && !isLeaf(operand))) {
                    stated.set(operand);
                }
            }
            while (!usedOperands(value).isEmpty() && size(value, new BitSet()) > termSizeMax) {
                stated.set(usedOperands(value).stream()
                        .filter(operand -> !stated.get(operand) && !isLeaf(operand))
                        .max(Comparator.comparingInt(operand -> size(operand, new BitSet())))
                        .orElseThrow());
            }
        }
    }

    /** Whether reading it takes no work: it is a number, or a row that is kept anyway. */
    private boolean isLeaf(int value) {
        Operator operator = code.get(value).operator();
        return operator == Operator.NUMBER || operator == Operator.ABOVE || operator == Operator.BELOW;
    }

    /** One for each arithmetic operation in a value's term, and two for each row that is not yet among those read. */
    private int size(int value, BitSet read) {
        Operator operator = code.get(value).operator();
        int size = operator == Operator.MULTIPLY_ADD || operator == Operator.FLUSH ? 2 : 1;
        for (int operand : code.get(value).operands()) {
            if (!stated.get(operand) && !isLeaf(operand)) {
                size += size(operand, read);
            } else if (code.get(operand).operator() != Operator.NUMBER && !read.get(operand)) {
                read.set(operand);
                size += 2;
            }
        }
        return size;
    }

    /** How to compute a value for a statement of this lag. */
    private Term define(int value, int lag) {
        Instruction instruction = code.get(value);
        return switch (instruction.operator()) {
            case NUMBER -> new Term.Constant(instruction.index(), instruction.dtype());
            case ABOVE -> read(instruction.operands().get(0), lag + 1);
            case BELOW -> read(instruction.operands().get(0), lag - 1);
            default ->
                new Term.Operation(
                        instruction.operator(),
                        instruction.dtype(),
                        instruction.operands().stream()
                                .map(operand -> read(operand, lag, instruction))
                                .toList(),
                        instruction.index());
        };
    }

    /** A number is the same on every row, so only a neighbour needs it as a row. */
    private Term read(int value, int lag, Instruction reader) {
        boolean number = code.get(value).operator() == Operator.NUMBER;
        return number && !reader.operator().isNeighbour() ? define(value, lag) : read(value, lag);
    }

    private Term read(int value, int lag) {
        if (!stated.get(value)) {
            return define(value, lag);
        }
        histories[value] = Math.max(histories[value], lag - lags[value]);
        return new Term.Kept(value, lag - lags[value], code.get(value).dtype());
    }
}
