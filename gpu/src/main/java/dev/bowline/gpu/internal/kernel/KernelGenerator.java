package dev.bowline.gpu.internal.kernel;

import static dev.bowline.gpu.internal.cell.GeneratedClass.typeOf;
import static org.objectweb.asm.commons.GeneratorAdapter.ADD;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Pipeline.Statement;
import dev.bowline.gpu.internal.cell.Term;
import dev.bowline.gpu.internal.kernel.KernelClass.Argument;
import dev.bowline.gpu.internal.kernel.KernelField.Role;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** Generates the {@link CellKernel} for a pipeline: what a lane does before its first turn, and in each. */
final class KernelGenerator {
    /** A kernel's class, and the fields that it adds to its parent's. */
    record Generated(TileLayout layout, Class<? extends CellKernel> type, Set<KernelField> fields) {}

    private final TileLayout layout;
    private final Code code;
    private final KernelClass kernel;
    private final TermWriter terms;

    private KernelGenerator(TileLayout layout) {
        this.layout = layout;
        this.code = layout.pipeline().code();
        this.kernel = new KernelClass(layout);
        this.terms = new TermWriter(kernel, layout);
    }

    static Generated generate(TileLayout layout) {
        KernelGenerator generator = new KernelGenerator(layout);
        generator.kernel.method("begin", generator::writeBegin);
        generator.kernel.method("turn", generator::writeTurn);
        return generator.kernel.finish();
    }

    private void writeTurn() {
        List<Statement> statements = layout.pipeline().statements();
        Term.Kept faults = new Term.Kept(-1, 0, DType.F32);
        kernel.assign(faults, 0, () -> kernel.out().push(0f));
        statements.stream()
                .filter(this::isLoadedAhead)
                .forEach(load -> eachColumn(column ->
                        kernel.assign(rowOf(load, 0), column, () -> terms.write(rowOf(load, -1), column))));
        fetchRows(0);
        layout.shared().forEach(this::share);
        barrier();
        statements.stream().filter(statement -> !isFetch(statement)).forEach(this::compute);
        for (Statement statement : statements) {
            if (code.outputs().contains(statement.value()) || code.checks().contains(statement.value())) {
                eachColumn(column -> withinTile(statement, column, () -> deliver(statement, column, faults)));
            }
        }
        statements.forEach(this::age);
        kernel.perform("report", "(F)V", () -> terms.write(faults, 0));
        barrier();
    }

    private void writeBegin() {
        eachColumn(column -> kernel.setPlace(column, () -> kernel.x(column), "width"));
        for (Statement statement : layout.pipeline().statements()) {
            for (int age = 1; age <= statement.history(); age++) {
                Term.Kept row = rowOf(statement, age);
                eachColumn(column -> kernel.assign(row, column, () -> kernel.zero(row.dtype())));
            }
        }
        fetchRows(1);
    }

    /** Whether it reads memory, or its own place. */
    private static boolean isFetch(Statement statement) {
        return statement.term() instanceof Term.Operation operation
                && !operation.operator().isArithmetic()
                && !operation.operator().isNeighbour();
    }

    /** In a sweep of many turns an input is loaded a turn early, so that no one waits for it. */
    private boolean isLoadedAhead(Statement statement) {
        return layout.pipeline().halo() > 0
                && statement.term() instanceof Term.Operation operation
                && operation.operator() == Operator.INPUT;
    }

    /** Does the fetches of the turn so many before this one; of one before the first, only those that are for later. */
    private void fetchRows(int turnsAgo) {
        int placed = Integer.MIN_VALUE;
        for (Statement statement : layout.pipeline().statements()) {
            int age = isLoadedAhead(statement) ? -1 : 0;
            if (isFetch(statement) && turnsAgo + age <= 0) {
                int lag = statement.lag() + age + turnsAgo;
                if (lag != placed) {
                    kernel.setPlace(layout.columns(), () -> kernel.y(lag), "height");
                    placed = lag;
                }
                eachColumn(column ->
                        kernel.assign(rowOf(statement, age), column, () -> terms.write(statement.term(), column)));
            }
        }
    }

    private void compute(Statement statement) {
        eachColumn(column -> kernel.assign(rowOf(statement, 0), column, () -> terms.write(statement.term(), column)));
    }

    private void share(Term.Kept row) {
        for (int column : layout.columns() == 1 ? List.of(0) : List.of(0, layout.columns() - 1)) {
            kernel.sharedCell(row, column > 0, 0);
            terms.write(row, column);
            kernel.out().arrayStore(typeOf(row.dtype()));
        }
    }

    private void barrier() {
        if (!layout.shared().isEmpty()) {
            kernel.perform("localBarrier", "()V", () -> {});
        }
    }

    private void withinTile(Statement statement, int column, Runnable body) {
        Label outside = new Label();
        between(Argument.TOP, () -> kernel.y(statement.lag()), Argument.BOTTOM, outside);
        between(Argument.LEFT, () -> kernel.x(column), Argument.RIGHT, outside);
        body.run();
        kernel.out().mark(outside);
    }

    private void between(Argument from, Runnable place, Argument until, Label outside) {
        place.run();
        kernel.load(from);
        kernel.out().ifICmp(GeneratorAdapter.LT, outside);
        place.run();
        kernel.load(until);
        kernel.out().ifICmp(GeneratorAdapter.GE, outside);
    }

    private void deliver(Statement statement, int column, Term.Kept faults) {
        Term.Kept row = rowOf(statement, 0);
        for (int port = 0; port < code.outputs().size(); port++) {
            if (code.outputs().get(port) == statement.value()) {
                kernel.field(new KernelField(Role.OUTPUT, port, row.dtype()));
                kernel.index(() -> kernel.x(column), () -> kernel.y(statement.lag()));
                terms.write(row, column);
                kernel.out().arrayStore(typeOf(row.dtype()));
            }
        }
        if (code.checks().contains(statement.value())) {
            kernel.assign(faults, 0, () -> {
                terms.write(faults, 0);
                terms.write(row, column);
                kernel.out().math(ADD, Type.FLOAT_TYPE);
            });
        }
    }

    /** Makes each of a value's rows a turn older. */
    private void age(Statement statement) {
        for (int age = statement.history(); age > 0; age--) {
            Term.Kept older = rowOf(statement, age);
            Term.Kept newer = rowOf(statement, age - 1);
            eachColumn(column -> kernel.assign(older, column, () -> terms.write(newer, column)));
        }
    }

    private void eachColumn(IntConsumer body) {
        for (int column = 0; column < layout.columns(); column++) {
            body.accept(column);
        }
    }

    private static Term.Kept rowOf(Statement statement, int age) {
        return new Term.Kept(statement.value(), age, statement.term().dtype());
    }
}
