package dev.bowline.gpu.internal.kernel;

import static dev.bowline.gpu.internal.cell.GeneratedClass.typeOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Type.INT_TYPE;
import static org.objectweb.asm.commons.GeneratorAdapter.ADD;
import static org.objectweb.asm.commons.GeneratorAdapter.DIV;
import static org.objectweb.asm.commons.GeneratorAdapter.MUL;
import static org.objectweb.asm.commons.GeneratorAdapter.SUB;

import com.aparapi.Kernel;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.GeneratedClass;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Pipeline.Statement;
import dev.bowline.gpu.internal.cell.Term;
import dev.bowline.gpu.internal.kernel.KernelField.Role;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Writes a {@link CellKernel} for a pipeline. Its registers are private arrays that are only ever indexed by constants,
 * which a device's compiler takes apart.
 */
final class KernelGenerator {
    /** A kernel's class, and the fields that it adds to its parent's. */
    record Generated(TileLayout layout, Class<? extends CellKernel> type, Set<KernelField> fields) {}

    /** The arguments of {@link CellKernel#turn}. */
    private enum Argument {
        TURN,
        LANE,
        LEFT,
        TOP,
        RIGHT,
        BOTTOM
    }

    private final TileLayout layout;
    private final Code code;
    private final GeneratedClass kernel;
    private final Set<KernelField> fields = new LinkedHashSet<>();
    private final Map<Term.Kept, Integer> registers = new HashMap<>();
    private final Map<DType, Integer> registerCounts = new EnumMap<>(DType.class);
    private GeneratorAdapter out;

    private KernelGenerator(TileLayout layout) {
        this.layout = layout;
        this.code = layout.pipeline().code();
        // The name is part of the OpenCL source, by which built kernels are found again.
        String digest =
                HexFormat.of().formatHex(Tensor.sha256().digest(code.toString().getBytes(UTF_8)), 0, 12);
        this.kernel = new GeneratedClass("Fused" + digest, CellKernel.class);
        this.out = kernel.method(Method.getMethod("void turn(int, int, int, int, int, int)"));
    }

    static Generated generate(TileLayout layout) {
        KernelGenerator generator = new KernelGenerator(layout);
        generator.writeTurn();
        generator.writeBegin();
        generator.fields.forEach(generator::declare);
        return new Generated(layout, generator.kernel.load().asSubclass(CellKernel.class), generator.fields);
    }

    private void writeTurn() {
        Label start = out.mark();
        List<Statement> statements = layout.pipeline().statements();
        Term.Kept faults = new Term.Kept(-1, 0, DType.F32);
        assign(faults, 0, () -> out.push(0f));
        statements.stream()
                .filter(this::isLoadedAhead)
                .forEach(load ->
                        eachColumn(column -> assign(rowOf(load, 0), column, () -> term(rowOf(load, -1), column))));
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
        out.loadThis();
        term(faults, 0);
        out.invokeVirtual(kernel.type(), Method.getMethod("void report(float)"));
        barrier();
        out.returnValue();
        endMethod(start);
    }

    private void writeBegin() {
        out = kernel.method(Method.getMethod("void begin(int, int, int, int, int, int)"));
        Label start = out.mark();
        eachColumn(column -> setPlace(column, () -> x(column), "width"));
        for (Statement statement : layout.pipeline().statements()) {
            for (int age = 1; age <= statement.history(); age++) {
                Term.Kept row = rowOf(statement, age);
                eachColumn(column -> assign(row, column, () -> zero(row.dtype())));
            }
        }
        fetchRows(1);
        out.returnValue();
        endMethod(start);
    }

    /** Aparapi needs the names of a method's variables. */
    private void endMethod(Label start) {
        Label end = out.mark();
        out.visitLocalVariable("this", kernel.type().getDescriptor(), null, start, end, 0);
        for (Argument argument : Argument.values()) {
            out.visitLocalVariable(
                    argument.name().toLowerCase(Locale.ROOT), "I", null, start, end, 1 + argument.ordinal());
        }
        out.endMethod();
    }

    private void declare(KernelField field) {
        FieldVisitor declared = kernel.writer()
                .visitField(Opcodes.ACC_PUBLIC, field.name(), field.type().getDescriptor(), null, null);
        if (field.role() == Role.SHARED) {
            declared.visitAnnotation(Type.getDescriptor(Kernel.Local.class), true)
                    .visitEnd();
        } else if (field.role() == Role.REGISTERS || field.role() == Role.PLACES) {
            AnnotationVisitor size =
                    declared.visitAnnotation(Type.getDescriptor(Kernel.PrivateMemorySpace.class), true);
            size.visit(
                    "value",
                    field.role() == Role.PLACES
                            ? Integer.valueOf(layout.columns() + 1)
                            : registerCounts.get(field.dtype()));
            size.visitEnd();
        }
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
                    setPlace(layout.columns(), () -> y(lag), "height");
                    placed = lag;
                }
                eachColumn(column -> assign(rowOf(statement, age), column, () -> term(statement.term(), column)));
            }
        }
    }

    private void setPlace(int index, Runnable unfolded, String size) {
        field(KernelField.PLACES);
        out.push(index);
        call("fold", INT_TYPE, List.of(unfolded, () -> size(size)));
        out.arrayStore(INT_TYPE);
    }

    private void place(int index) {
        field(KernelField.PLACES);
        out.push(index);
        out.arrayLoad(INT_TYPE);
    }

    private void compute(Statement statement) {
        eachColumn(column -> assign(rowOf(statement, 0), column, () -> term(statement.term(), column)));
    }

    private void share(Term.Kept row) {
        for (int column : layout.columns() == 1 ? List.of(0) : List.of(0, layout.columns() - 1)) {
            sharedCell(row, column > 0, 0);
            term(row, column);
            out.arrayStore(typeOf(row.dtype()));
        }
    }

    private void barrier() {
        if (!layout.shared().isEmpty()) {
            out.loadThis();
            out.invokeVirtual(kernel.type(), Method.getMethod("void localBarrier()"));
        }
    }

    private void withinTile(Statement statement, int column, Runnable body) {
        Label outside = new Label();
        between(Argument.TOP, () -> y(statement.lag()), Argument.BOTTOM, outside);
        between(Argument.LEFT, () -> x(column), Argument.RIGHT, outside);
        body.run();
        out.mark(outside);
    }

    private void between(Argument from, Runnable place, Argument until, Label outside) {
        place.run();
        load(from);
        out.ifICmp(GeneratorAdapter.LT, outside);
        place.run();
        load(until);
        out.ifICmp(GeneratorAdapter.GE, outside);
    }

    private void deliver(Statement statement, int column, Term.Kept faults) {
        Term.Kept row = rowOf(statement, 0);
        for (int port = 0; port < code.outputs().size(); port++) {
            if (code.outputs().get(port) == statement.value()) {
                field(new KernelField(Role.OUTPUT, port, row.dtype()));
                index(() -> x(column), () -> y(statement.lag()));
                term(row, column);
                out.arrayStore(typeOf(row.dtype()));
            }
        }
        if (code.checks().contains(statement.value())) {
            assign(faults, 0, () -> {
                term(faults, 0);
                term(row, column);
                out.math(ADD, Type.FLOAT_TYPE);
            });
        }
    }

    /** Makes each of a value's rows a turn older. */
    private void age(Statement statement) {
        for (int age = statement.history(); age > 0; age--) {
            Term.Kept older = rowOf(statement, age);
            Term.Kept newer = rowOf(statement, age - 1);
            eachColumn(column -> assign(older, column, () -> term(newer, column)));
        }
    }

    private void term(Term term, int column) {
        if (term instanceof Term.Constant constant) {
            field(new KernelField(Role.NUMBER, constant.index(), term.dtype()));
        } else if (term instanceof Term.Kept row) {
            register(row, column);
            out.arrayLoad(typeOf(term.dtype()));
        } else if (term instanceof Term.Operation operation
                && operation.operator().isArithmetic()) {
            arithmetic(
                    operation,
                    operation.operands().stream()
                            .<Runnable>map(operand -> () -> term(operand, column))
                            .toList());
        } else {
            fetch((Term.Operation) term, column);
        }
    }

    private void fetch(Term.Operation operation, int column) {
        Operator operator = operation.operator();
        Runnable x = () -> place(column);
        Runnable y = () -> place(layout.columns());
        if (operator.isNeighbour()) {
            Term.Kept row = (Term.Kept) operation.operands().get(0);
            int side = operator == Operator.LEFT ? -1 : 1;
            if (column + side >= 0 && column + side < layout.columns()) {
                register(row, column + side);
            } else {
                sharedCell(row, side < 0, side);
            }
            out.arrayLoad(typeOf(row.dtype()));
        } else if (operator == Operator.COLUMN || operator == Operator.ROW) {
            (operator == Operator.COLUMN ? x : y).run();
            out.cast(INT_TYPE, typeOf(operation.dtype()));
        } else {
            field(new KernelField(Role.INPUT, operation.index(), operation.dtype()));
            index(
                    operator == Operator.INPUT_ACROSS ? () -> shifted(x, operation, "width") : x,
                    operator == Operator.INPUT_DOWN ? () -> shifted(y, operation, "height") : y);
            out.arrayLoad(typeOf(operation.dtype()));
        }
    }

    private void shifted(Runnable place, Term.Operation operation, String size) {
        Runnable moved = () -> {
            place.run();
            term(operation.operands().get(0), 0);
            out.cast(Type.FLOAT_TYPE, INT_TYPE);
            out.math(ADD, INT_TYPE);
        };
        call("clamp", INT_TYPE, List.of(moved, () -> size(size)));
    }

    private void arithmetic(Term.Operation operation, List<Runnable> operands) {
        Operator operator = operation.operator();
        Type type = typeOf(operation.dtype());
        String name = operator.name().toLowerCase(Locale.ROOT);
        switch (operator) {
            case ADD -> infix(ADD, type, operands);
            case SUBTRACT -> infix(SUB, type, operands);
            case MULTIPLY -> infix(MUL, type, operands);
            case DIVIDE -> infix(DIV, type, operands);
            case FINITE -> infix(SUB, type, List.of(operands.get(0), operands.get(0)));
            case MULTIPLY_ADD -> call("fma", type, operands);
            case QUICK_MIN -> call("min", type, operands);
            case QUICK_MAX -> call("max", type, operands);
            case MIN, MAX, SELECT -> call(name + (operation.dtype() == DType.F32 ? "Float" : "Double"), type, operands);
            case FLUSH -> operands.get(0).run();
            case CAST -> {
                operands.get(0).run();
                out.cast(typeOf(operation.operands().get(0).dtype()), type);
            }
            default -> call(name, type, operands);
        }
        // Each of these may end in a product.
        if (List.of(Operator.MULTIPLY, Operator.DIVIDE, Operator.SQRT, Operator.LOG, Operator.EXP, Operator.POW)
                .contains(operator)) {
            zero(operation.dtype());
            out.math(ADD, type);
        }
    }

    private void infix(int operator, Type type, List<Runnable> operands) {
        operands.forEach(Runnable::run);
        out.math(operator, type);
    }

    private void call(String name, Type type, List<Runnable> arguments) {
        out.loadThis();
        arguments.forEach(Runnable::run);
        out.invokeVirtual(
                kernel.type(),
                new Method(
                        name, type, Collections.nCopies(arguments.size(), type).toArray(Type[]::new)));
    }

    private void index(Runnable x, Runnable y) {
        infix(ADD, INT_TYPE, List.of(() -> infix(MUL, INT_TYPE, List.of(y, () -> size("width"))), x));
    }

    private void x(int column) {
        load(Argument.LEFT);
        infix(MUL, INT_TYPE, List.of(() -> load(Argument.LANE), () -> out.push(layout.laneStride())));
        out.math(ADD, INT_TYPE);
        plus(column * layout.columnStride() - layout.pipeline().halo());
    }

    private void y(int lag) {
        load(Argument.TURN);
        plus(-lag);
    }

    private void plus(int number) {
        out.push(Math.abs(number));
        out.math(number < 0 ? SUB : ADD, INT_TYPE);
    }

    private void assign(Term.Kept row, int column, Runnable value) {
        register(row, column);
        value.run();
        out.arrayStore(typeOf(row.dtype()));
    }

    /** Pushes an array and an index, as does {@link #sharedCell}. */
    private void register(Term.Kept row, int column) {
        field(new KernelField(Role.REGISTERS, 0, row.dtype()));
        out.push(column
                + registers.computeIfAbsent(
                        row,
                        fresh -> requireNonNull(registerCounts.merge(row.dtype(), layout.columns(), Integer::sum))
                                - layout.columns()));
    }

    private void sharedCell(Term.Kept row, boolean last, int lanesAway) {
        field(new KernelField(Role.SHARED, 0, row.dtype()));
        load(Argument.LANE);
        plus(layout.sharedAt(row, last) + lanesAway);
    }

    private void zero(DType dtype) {
        out.loadThis();
        out.getField(kernel.type(), "zero", Type.FLOAT_TYPE);
        out.cast(Type.FLOAT_TYPE, typeOf(dtype));
    }

    private void size(String name) {
        out.loadThis();
        out.getField(kernel.type(), name, INT_TYPE);
    }

    private void field(KernelField field) {
        fields.add(field);
        out.loadThis();
        out.getField(kernel.type(), field.name(), field.type());
    }

    private void load(Argument argument) {
        out.loadArg(argument.ordinal());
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
