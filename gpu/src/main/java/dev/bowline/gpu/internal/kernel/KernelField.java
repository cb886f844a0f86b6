package dev.bowline.gpu.internal.kernel;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.internal.cell.GeneratedClass;
import java.util.Locale;
import org.objectweb.asm.Type;

/** A field of a generated kernel. The index is that of a port or a number, and otherwise 0. */
record KernelField(Role role, int index, DType dtype) {
    /** Where on the grid a lane's columns are, and after them the row that is being fetched. It holds ints. */
    static final KernelField PLACES = new KernelField(Role.PLACES, 0, DType.F32);

    enum Role {
        INPUT,
        OUTPUT,
        NUMBER,
        /** In local memory. */
        SHARED,
        /** Private to a lane, as are the places. */
        REGISTERS,
        PLACES
    }

    String name() {
        return role.name().toLowerCase(Locale.ROOT) + index + dtype;
    }

    Type type() {
        return switch (role) {
            case NUMBER -> GeneratedClass.typeOf(dtype);
            case PLACES -> Type.getType(int[].class);
            default -> GeneratedClass.arrayOf(dtype);
        };
    }
}
