package dev.bowline.gpu.internal.kernel;

import static dev.bowline.gpu.internal.cell.GeneratedClass.typeOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Type.INT_TYPE;
import static org.objectweb.asm.commons.GeneratorAdapter.ADD;
import static org.objectweb.asm.commons.GeneratorAdapter.MUL;
import static org.objectweb.asm.commons.GeneratorAdapter.SUB;

import com.aparapi.Kernel;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.cell.GeneratedClass;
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
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * The class of a kernel that is being generated, and the bytecode for its fields, registers and places. Its registers
 * are private arrays that are only ever indexed by constants, which a device's compiler takes apart.
 */
final class KernelClass {
    /** Those of {@link CellKernel#begin} and {@link CellKernel#turn}. */
    enum Argument {
        TURN,
        LANE,
        LEFT,
        TOP,
        RIGHT,
        BOTTOM
    }

    private static final List<Argument> ARGUMENTS = List.of(Argument.values());

    private final TileLayout layout;
    private final GeneratedClass generated;
    private final Set<KernelField> fields = new LinkedHashSet<>();
    private final Map<Term.Kept, Integer> registers = new HashMap<>();
    private final Map<DType, Integer> registerCounts = new EnumMap<>(DType.class);
    private @Nullable GeneratorAdapter method;

    KernelClass(TileLayout layout) {
        this.layout = layout;
        // The name is part of the OpenCL source, by which built kernels are found again.
        byte[] digest =
                Tensor.sha256().digest(layout.pipeline().code().toString().getBytes(UTF_8));
        this.generated = new GeneratedClass("Fused" + HexFormat.of().formatHex(digest, 0, 12), CellKernel.class);
    }

    /** Writes a method that takes the arguments. */
    void method(String name, Runnable body) {
        method = generated.method(new Method(name, "(IIIIII)V"));
        Label start = out().mark();
        body.run();
        out().returnValue();
        // Aparapi needs the names of its variables.
        Label end = out().mark();
        out().visitLocalVariable("this", generated.type().getDescriptor(), null, start, end, 0);
        for (Argument argument : ARGUMENTS) {
            out().visitLocalVariable(
                            argument.name().toLowerCase(Locale.ROOT),
                            "I",
                            null,
                            start,
                            end,
                            1 + ARGUMENTS.indexOf(argument));
        }
        out().endMethod();
    }

    /** The method in hand. */
    GeneratorAdapter out() {
        return requireNonNull(method);
    }

    KernelGenerator.Generated finish() {
        fields.forEach(this::declare);
        return new KernelGenerator.Generated(layout, generated.load().asSubclass(CellKernel.class), fields);
    }

    /** Calls a method that gives nothing. */
    void perform(String name, String descriptor, Runnable arguments) {
        out().loadThis();
        arguments.run();
        out().invokeVirtual(generated.type(), new Method(name, descriptor));
    }

    private void declare(KernelField field) {
        FieldVisitor declared = generated
                .writer()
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

    void setPlace(int index, Runnable unfolded, String size) {
        field(KernelField.PLACES);
        out().push(index);
        call("fold", INT_TYPE, List.of(unfolded, () -> size(size)));
        out().arrayStore(INT_TYPE);
    }

    void place(int index) {
        field(KernelField.PLACES);
        out().push(index);
        out().arrayLoad(INT_TYPE);
    }

    void infix(int operator, Type type, List<Runnable> operands) {
        operands.forEach(Runnable::run);
        out().math(operator, type);
    }

    void call(String name, Type type, List<Runnable> arguments) {
        out().loadThis();
        arguments.forEach(Runnable::run);
        out().invokeVirtual(
                        generated.type(),
                        new Method(
                                name,
                                type,
                                Collections.nCopies(arguments.size(), type).toArray(Type[]::new)));
    }

    void index(Runnable x, Runnable y) {
        infix(ADD, INT_TYPE, List.of(() -> infix(MUL, INT_TYPE, List.of(y, () -> size("width"))), x));
    }

    void x(int column) {
        load(Argument.LEFT);
        infix(MUL, INT_TYPE, List.of(() -> load(Argument.LANE), () -> out().push(layout.laneStride())));
        out().math(ADD, INT_TYPE);
        plus(column * layout.columnStride() - layout.pipeline().halo());
    }

    void y(int lag) {
        load(Argument.TURN);
        plus(-lag);
    }

    private void plus(int number) {
        out().push(Math.abs(number));
        out().math(number < 0 ? SUB : ADD, INT_TYPE);
    }

    void assign(Term.Kept row, int column, Runnable value) {
        register(row, column);
        value.run();
        out().arrayStore(typeOf(row.dtype()));
    }

    /** Pushes an array and an index, as does {@link #sharedCell}. */
    void register(Term.Kept row, int column) {
        field(new KernelField(Role.REGISTERS, 0, row.dtype()));
        out().push(column
                + registers.computeIfAbsent(
                        row,
                        fresh -> requireNonNull(registerCounts.merge(row.dtype(), layout.columns(), Integer::sum))
                                - layout.columns()));
    }

    void sharedCell(Term.Kept row, boolean last, int lanesAway) {
        field(new KernelField(Role.SHARED, 0, row.dtype()));
        load(Argument.LANE);
        plus(layout.sharedAt(row, last) + lanesAway);
    }

    void zero(DType dtype) {
        out().loadThis();
        out().getField(generated.type(), "zero", Type.FLOAT_TYPE);
        out().cast(Type.FLOAT_TYPE, typeOf(dtype));
    }

    void size(String name) {
        out().loadThis();
        out().getField(generated.type(), name, INT_TYPE);
    }

    void field(KernelField field) {
        fields.add(field);
        out().loadThis();
        out().getField(generated.type(), field.name(), field.type());
    }

    void load(Argument argument) {
        out().loadArg(ARGUMENTS.indexOf(argument));
    }
}
