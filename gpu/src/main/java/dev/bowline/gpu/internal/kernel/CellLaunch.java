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
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;

/** Makes the launch that runs a program, with a kernel that is generated once for its code. */
public final class CellLaunch {
    private static final int KERNELS_MAX = 256;

    /** Well within how deep a compiler lets brackets nest. */
    private static final int TERM_SIZE_MAX = 32;

    private record Generated(TileLayout layout, Class<? extends CellKernel> type) {}

    private static final LoadingCache<Code, Generated> GENERATED = Caffeine.newBuilder()
            .maximumSize(KERNELS_MAX)
            .build(code -> {
                TileLayout layout = TileLayout.of(new Pipeline(code, TERM_SIZE_MAX, operator -> false));
                return new Generated(layout, KernelGenerator.generate(layout));
            });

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
            for (Field field : generated.type().getDeclaredFields()) {
                String name = field.getName().replaceFirst("\\d+$", "");
                int index = name.equals(field.getName())
                        ? 0
                        : Integer.parseInt(field.getName().substring(name.length()));
                boolean floats = field.getType() == float.class || field.getType() == float[].class;
                ElementType element = floats ? ElementType.FLOAT : ElementType.DOUBLE;
                if (name.equals(KernelGenerator.NUMBER)) {
                    Double number = program.numbers().get(index);
                    field.set(kernel, floats ? (Object) number.floatValue() : (Object) number);
                } else if (name.equals(KernelGenerator.INPUT) || name.equals(KernelGenerator.OUTPUT)) {
                    Object standIn = element.newArray(0);
                    Operand.Role role = name.equals(KernelGenerator.INPUT) ? Operand.Role.INPUT : Operand.Role.OUTPUT;
                    operands.put(standIn, new Operand(role, index, standIn, shape.length()));
                    field.set(kernel, standIn);
                } else {
                    boolean shared = name.startsWith(KernelGenerator.SHARED);
                    field.set(
                            kernel, element.newArray(shared ? layout.sharedLength(floats ? DType.F32 : DType.F64) : 0));
                }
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
