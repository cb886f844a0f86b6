package dev.bowline.gpu.internal.loop;

import static dev.bowline.gpu.internal.cell.GeneratedClass.arrayOf;
import static dev.bowline.gpu.internal.cell.GeneratedClass.typeOf;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Type.DOUBLE_TYPE;

import dev.bowline.gpu.internal.cell.GeneratedClass;
import dev.bowline.gpu.internal.cell.Operator;
import dev.bowline.gpu.internal.cell.Term;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Writes the loop for a term, whose leaves number the rows and numbers that the loop is handed. HotSpot turns a loop into
 * vector instructions only if it is short, has one index for all its arrays, and has no operator that {@link #isScalar}.
 */
final class LoopGenerator {
    /** The largest that HotSpot 17 still unrolls. */
    static final int TERM_SIZE_MAX = 19;

    /** HotSpot inlines no method longer than this. Inlined, a loop is at times left without its vector instructions. */
    private static final int INLINED_BYTES_MAX = 325;

    private static final Type MATH = Type.getType(Math.class);

    private final GeneratedClass loop = new GeneratedClass("Loop", RowLoop.class);
    private final GeneratorAdapter out =
            loop.method(Method.getMethod("void run(Object, Object[], double[], int, int)"));
    private final Map<Term, Integer> locals = new HashMap<>();
    private final int cell = out.newLocal(Type.INT_TYPE);

    private LoopGenerator() {}

    static boolean isScalar(Operator operator) {
        return List.of(Operator.CAST, Operator.LOG, Operator.EXP, Operator.POW, Operator.SELECT)
                .contains(operator);
    }

    static RowLoop generate(Term term) {
        try {
            return (RowLoop) new LoopGenerator().write(term).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a generated loop cannot be made", e);
        }
    }

    private Class<?> write(Term term) {
        for (int i = 0; i < INLINED_BYTES_MAX; i++) {
            out.visitInsn(Opcodes.NOP);
        }
        int target = out.newLocal(arrayOf(term.dtype()));
        out.loadArg(0);
        out.checkCast(arrayOf(term.dtype()));
        out.storeLocal(target);
        unpack(term);
        out.loadArg(3);
        out.storeLocal(cell);
        Label end = new Label();
        Label test = out.mark();
        out.loadLocal(cell);
        out.loadArg(4);
        out.ifICmp(GeneratorAdapter.GE, end);
        out.loadLocal(target);
        out.loadLocal(cell);
        compute(term);
        out.arrayStore(typeOf(term.dtype()));
        out.iinc(cell, 1);
        out.goTo(test);
        out.mark(end);
        out.returnValue();
        out.endMethod();
        return loop.load();
    }

    /** Puts each leaf in a local variable. */
    private void unpack(Term term) {
        if (term instanceof Term.Operation operation) {
            operation.operands().forEach(this::unpack);
        } else if (term instanceof Term.Kept row) {
            out.loadArg(1);
            out.push(row.value());
            out.arrayLoad(Type.getType(Object.class));
            out.checkCast(arrayOf(term.dtype()));
            out.storeLocal(locals.computeIfAbsent(term, fresh -> out.newLocal(arrayOf(term.dtype()))));
        } else if (term instanceof Term.Constant constant) {
            out.loadArg(2);
            out.push(constant.index());
            out.arrayLoad(DOUBLE_TYPE);
            out.cast(DOUBLE_TYPE, typeOf(term.dtype()));
            out.storeLocal(locals.computeIfAbsent(term, fresh -> out.newLocal(typeOf(term.dtype()))));
        }
    }

    private void compute(Term term) {
        Type type = typeOf(term.dtype());
        if (!(term instanceof Term.Operation operation)) {
            out.loadLocal(requireNonNull(locals.get(term)));
            if (term instanceof Term.Kept) {
                out.loadLocal(cell);
                out.arrayLoad(type);
            }
            return;
        }
        List<Term> operands = operation.operands();
        String name = operation.operator().name().toLowerCase(Locale.ROOT);
        switch (operation.operator()) {
            case ADD -> infix(GeneratorAdapter.ADD, type, operands);
            case SUBTRACT -> infix(GeneratorAdapter.SUB, type, operands);
            case MULTIPLY -> infix(GeneratorAdapter.MUL, type, operands);
            case DIVIDE -> infix(GeneratorAdapter.DIV, type, operands);
            case FINITE -> infix(GeneratorAdapter.SUB, type, List.of(operands.get(0), operands.get(0)));
            case MULTIPLY_ADD -> {
                // Math.fma is hundreds of times slower on a processor without the instruction.
                infix(GeneratorAdapter.MUL, type, operands.subList(0, 2));
                infix(GeneratorAdapter.ADD, type, operands.subList(2, 3));
            }
            case FLUSH -> {
                infix(GeneratorAdapter.ADD, type, operands);
                infix(GeneratorAdapter.SUB, type, operands.subList(1, 2));
            }
            case CAST -> push(operands, type);
            case SELECT -> call(Type.getType(RowLoop.class), name, type, operands);
            case ABS, MIN, MAX -> call(MATH, name, type, operands);
            case QUICK_MIN -> call(MATH, "min", type, operands);
            case QUICK_MAX -> call(MATH, "max", type, operands);
            default -> {
                call(
                        operation.operator() == Operator.POW ? Type.getType(RowLoop.class) : MATH,
                        name,
                        DOUBLE_TYPE,
                        operands);
                out.cast(DOUBLE_TYPE, type);
            }
        }
    }

    private void infix(int operator, Type type, List<Term> operands) {
        push(operands, type);
        out.math(operator, type);
    }

    private void call(Type owner, String name, Type type, List<Term> operands) {
        push(operands, type);
        out.invokeStatic(
                owner,
                new Method(
                        name, type, Collections.nCopies(operands.size(), type).toArray(Type[]::new)));
    }

    private void push(List<Term> operands, Type type) {
        for (Term operand : operands) {
            compute(operand);
            out.cast(typeOf(operand.dtype()), type);
        }
    }
}
