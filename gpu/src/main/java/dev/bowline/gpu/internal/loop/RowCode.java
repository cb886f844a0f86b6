package dev.bowline.gpu.internal.loop;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Pipeline;
import dev.bowline.gpu.internal.cell.Pipeline.Statement;
import dev.bowline.gpu.internal.cell.Term;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A program's code as the CPU runs it: a loop for each statement, and the rows that they work on. */
final class RowCode {
    private static final int CODES_MAX = 256;
    private static final int LOOPS_MAX = 2048;

    private static final LoadingCache<Code, RowCode> BY_CODE =
            Caffeine.newBuilder().maximumSize(CODES_MAX).build(RowCode::new);

    /** Statements of one form share a loop, and so what the JIT has made of it. */
    private static final LoadingCache<Term, RowLoop> BY_FORM =
            Caffeine.newBuilder().maximumSize(LOOPS_MAX).build(LoopGenerator::generate);

    /** Adds two rows of floats. */
    static final RowLoop SUM = BY_FORM.get(new Term.Operation(
            Operator.ADD, DType.F32, List.of(new Term.Kept(0, 0, DType.F32), new Term.Kept(1, 0, DType.F32)), 0));

    /**
     * A statement, ready to run. A value's rows lie side by side, the newest first.
     *
     * @param loop null if it only fetches cells
     * @param target the row that it writes
     * @param rows those that it reads
     * @param numbers the indices of those that it reads
     * @param outputs the ports that it gives
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Line(
            Statement statement,
            @Nullable RowLoop loop,
            int target,
            int[] rows,
            int[] numbers,
            int[] outputs,
            boolean isCheck) {}

    final Pipeline pipeline;
    final List<Line> lines = new ArrayList<>();
    final List<DType> rows = new ArrayList<>();

    private RowCode(Code code) {
        pipeline = new Pipeline(code, LoopGenerator.TERM_SIZE_MAX, LoopGenerator::isScalar);
        List<Leaves> leaves = pipeline.statements().stream()
                .map(statement -> new Leaves(statement.term()))
                .toList();
        Map<Integer, Integer> lastReaders = new HashMap<>();
        for (int i = 0; i < leaves.size(); i++) {
            lastReaders.put(pipeline.statements().get(i).value(), i);
            for (Term.Kept row : leaves.get(i).rows) {
                lastReaders.put(row.value(), i);
            }
        }
        // A row that is not kept for a later turn is used again after its last reader, so that few are in the cache.
        Map<DType, Deque<Integer>> spare =
                new EnumMap<>(Map.of(DType.F32, new ArrayDeque<>(), DType.F64, new ArrayDeque<>()));
        Map<Integer, List<Integer>> freed = new HashMap<>();
        int[] firstRows = new int[code.size()];
        for (int i = 0; i < leaves.size(); i++) {
            Statement statement = pipeline.statements().get(i);
            int value = statement.value();
            Deque<Integer> free = requireNonNull(spare.get(statement.term().dtype()));
            firstRows[value] = statement.history() == 0 && !free.isEmpty() ? free.pop() : addRows(statement);
            if (statement.history() == 0) {
                freed.computeIfAbsent(lastReaders.get(value), reader -> new ArrayList<>())
                        .add(firstRows[value]);
            }
            lines.add(line(statement, leaves.get(i), firstRows));
            freed.getOrDefault(i, List.of())
                    .forEach(row -> requireNonNull(spare.get(rows.get(row))).push(row));
        }
    }

    static RowCode of(Code code) {
        return BY_CODE.get(code);
    }

    private int addRows(Statement statement) {
        int first = rows.size();
        rows.addAll(
                Collections.nCopies(statement.history() + 1, statement.term().dtype()));
        return first;
    }

    private Line line(Statement statement, Leaves leaves, int[] firstRows) {
        Code code = pipeline.code();
        boolean fetches = statement.term() instanceof Term.Operation operation
                && !operation.operator().isArithmetic();
        return new Line(
                statement,
                fetches ? null : BY_FORM.get(leaves.form),
                firstRows[statement.value()],
                leaves.rows.stream()
                        .mapToInt(row -> firstRows[row.value()] + row.age())
                        .toArray(),
                leaves.numbers.stream().mapToInt(Term.Constant::index).toArray(),
                IntStream.range(0, code.outputs().size())
                        .filter(port -> code.outputs().get(port) == statement.value())
                        .toArray(),
                code.checks().contains(statement.value()));
    }

    /** A term's different leaves, and its form: the term with those numbered from 0. */
    private static final class Leaves {
        final List<Term.Kept> rows = new ArrayList<>();
        final List<Term.Constant> numbers = new ArrayList<>();
        final Term form;

        Leaves(Term term) {
            form = renumber(term);
        }

        private Term renumber(Term term) {
            if (term instanceof Term.Kept row) {
                return new Term.Kept(placeIn(rows, row), 0, row.dtype());
            } else if (term instanceof Term.Constant number) {
                return new Term.Constant(placeIn(numbers, number), number.dtype());
            }
            Term.Operation operation = (Term.Operation) term;
            return new Term.Operation(
                    operation.operator(),
                    term.dtype(),
                    operation.operands().stream().map(this::renumber).toList(),
                    0);
        }

        private static <T> int placeIn(List<T> leaves, T leaf) {
            if (!leaves.contains(leaf)) {
                leaves.add(leaf);
            }
            return leaves.indexOf(leaf);
        }
    }
}
