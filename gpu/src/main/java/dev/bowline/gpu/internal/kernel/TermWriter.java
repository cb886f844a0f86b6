package dev.bowline.gpu.internal.kernel;

import static dev.bowline.gpu.internal.cell.GeneratedClass.typeOf;
import static org.objectweb.asm.Type.INT_TYPE;
import static org.objectweb.asm.commons.GeneratorAdapter.ADD;
import static org.objectweb.asm.commons.GeneratorAdapter.DIV;
import static org.objectweb.asm.commons.GeneratorAdapter.MUL;
import static org.objectweb.asm.commons.GeneratorAdapter.SUB;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Term;
import dev.bowline.gpu.internal.kernel.KernelField.Role;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.objectweb.asm.Type;

/** Writes the bytecode of a term, for a kernel. */
final class TermWriter {
    /** What a compiler may end with a product; see {@link CellKernel#zero}. */
    private static final Set<Operator> PRODUCTS =
            Set.of(Operator.MULTIPLY, Operator.DIVIDE, Operator.SQRT, Operator.LOG, Operator.EXP, Operator.POW);

    private final KernelClass kernel;
    private final TileLayout layout;

    TermWriter(KernelClass kernel, TileLayout layout) {
        this.kernel = kernel;
        this.layout = layout;
    }

    /** Pushes a term's value in one of the lane's columns. */
    void write(Term term, int column) {
        if (term instanceof Term.Constant constant) {
            kernel.field(new KernelField(Role.NUMBER, constant.index(), term.dtype()));
        } else if (term instanceof Term.Kept row) {
            kernel.register(row, column);
            kernel.out().arrayLoad(typeOf(term.dtype()));
        } else if (term instanceof Term.Operation operation
                && operation.operator().isArithmetic()) {
            arithmetic(
                    operation,
                    operation.operands().stream()
                            .<Runnable>map(operand -> () -> write(operand, column))
                            .toList());
        } else {
            fetch((Term.Operation) term, column);
        }
    }

    private void fetch(Term.Operation operation, int column) {
        Operator operator = operation.operator();
        Runnable x = () -> kernel.place(column);
        Runnable y = () -> kernel.place(layout.columns());
        if (operator.isNeighbour()) {
            Term.Kept row = (Term.Kept) operation.operands().get(0);
            int side = operator == Operator.LEFT ? -1 : 1;
            if (column + side >= 0 && column + side < layout.columns()) {
                kernel.register(row, column + side);
            } else {
                kernel.sharedCell(row, side < 0, side);
            }
            kernel.out().arrayLoad(typeOf(row.dtype()));
        } else if (operator == Operator.COLUMN || operator == Operator.ROW) {
            (operator == Operator.COLUMN ? x : y).run();
            kernel.out().cast(INT_TYPE, typeOf(operation.dtype()));
        } else {
            kernel.field(new KernelField(Role.INPUT, operation.index(), operation.dtype()));
            kernel.index(
                    operator == Operator.INPUT_ACROSS ? () -> shifted(x, operation, "width") : x,
                    operator == Operator.INPUT_DOWN ? () -> shifted(y, operation, "height") : y);
            kernel.out().arrayLoad(typeOf(operation.dtype()));
        }
    }

    private void shifted(Runnable place, Term.Operation operation, String size) {
        Runnable moved = () -> {
            place.run();
            write(operation.operands().get(0), 0);
            kernel.out().cast(Type.FLOAT_TYPE, INT_TYPE);
            kernel.out().math(ADD, INT_TYPE);
        };
        kernel.call("clamp", INT_TYPE, List.of(moved, () -> kernel.size(size)));
    }

    private void arithmetic(Term.Operation operation, List<Runnable> operands) {
        Operator operator = operation.operator();
        Type type = typeOf(operation.dtype());
        String name = operator.name().toLowerCase(Locale.ROOT);
        switch (operator) {
            case ADD -> kernel.infix(ADD, type, operands);
            case SUBTRACT -> kernel.infix(SUB, type, operands);
            case MULTIPLY -> kernel.infix(MUL, type, operands);
            case DIVIDE -> kernel.infix(DIV, type, operands);
            case FINITE -> kernel.infix(SUB, type, List.of(operands.get(0), operands.get(0)));
            case MULTIPLY_ADD -> kernel.call("fma", type, operands);
            case QUICK_MIN -> kernel.call("min", type, operands);
            case QUICK_MAX -> kernel.call("max", type, operands);
            case MIN, MAX, POW, SELECT ->
                kernel.call(name + (operation.dtype() == DType.F32 ? "Float" : "Double"), type, operands);
            case FLUSH -> operands.get(0).run();
            case CAST -> {
                operands.get(0).run();
                kernel.out().cast(typeOf(operation.operands().get(0).dtype()), type);
            }
            default -> kernel.call(name, type, operands);
        }
        if (PRODUCTS.contains(operator)) {
            kernel.zero(operation.dtype());
            kernel.out().math(ADD, type);
        }
    }
}
