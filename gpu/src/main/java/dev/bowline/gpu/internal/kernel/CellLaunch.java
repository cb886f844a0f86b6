package dev.bowline.gpu.internal.kernel;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.ElementType;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.Pipeline;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.kernel.KernelGenerator.Generated;
import java.util.HashMap;
import java.util.Map;

/** Makes the launch that runs a program, with a kernel that is generated once for its code. */
public final class CellLaunch {
    private static final int KERNELS_MAX = 256;

    /** Well within how deep a compiler lets brackets nest. */
    private static final int TERM_SIZE_MAX = 32;

    private static final LoadingCache<Code, Generated> GENERATED = Caffeine.newBuilder()
            .maximumSize(KERNELS_MAX)
            .build(code ->
                    KernelGenerator.generate(TileLayout.of(new Pipeline(code, TERM_SIZE_MAX, operator -> false))));

    private CellLaunch() {}

    /** A launch over cells of this shape. If a check fails, it puts the culprit's number into the status word. */
    public static Launch of(Program program, Shape shape, int culprit) {
        Generated generated = GENERATED.get(program.code());
        TileLayout layout = generated.layout();
        Pipeline.Area area = layout.pipeline().areaOf(shape);
        try {
            CellKernel kernel = generated.type().getConstructor().newInstance();
            kernel.width = area.width();
            kernel.height = area.height();
            kernel.copies = program.wraps() ? 1 : 2;
            kernel.tileWidth = layout.tileWidth();
            kernel.tileHeight = layout.tileHeight(area);
            kernel.halo = layout.pipeline().halo();
            kernel.culprit = culprit;
            kernel.status = new int[0];
            Map<Object, Operand> operands = new HashMap<>();
            operands.put(kernel.status, new Operand(Operand.Role.STATUS, -1, kernel.status, 1));
            for (KernelField field : generated.fields()) {
                ElementType element = field.dtype() == DType.F32 ? ElementType.FLOAT : ElementType.DOUBLE;
                Object value = switch (field.role()) {
                    case NUMBER -> program.argument(field.index(), field.dtype());
                    case INPUT, OUTPUT -> {
                        Object standIn = element.newArray(0);
                        Operand.Role role =
                                field.role() == KernelField.Role.INPUT ? Operand.Role.INPUT : Operand.Role.OUTPUT;
                        operands.put(standIn, new Operand(role, field.index(), standIn, shape.length()));
                        yield standIn;
                    }
                    case SHARED -> element.newArray(layout.sharedLength(field.dtype()));
                    case REGISTERS -> element.newArray(0);
                    case PLACES -> new int[0];
                };
                generated.type().getField(field.name()).set(kernel, value);
            }
            int tilesDown = (area.height() + kernel.tileHeight - 1) / kernel.tileHeight;
            Launch.Extent extent =
                    new Launch.Extent(layout.tilesAcross(area) * layout.lanes(), tilesDown, layout.lanes(), 1);
            return Launch.of(kernel, extent, array -> requireNonNull(operands.get(array)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a generated kernel cannot be filled in", e);
        }
    }
}
