package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** A class that is being written as bytecode. It gets a loader of its own, so that it can be collected. */
public final class GeneratedClass {
    private static final Method CONSTRUCTOR = Method.getMethod("void <init>()");

    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    private final Type type;

    /** Starts a public class, with a constructor that does nothing. */
    public GeneratedClass(String name, Class<?> parent) {
        type = Type.getObjectType("bowline/" + name);
        // The last version that needs no stack map frames.
        writer.visit(
                Opcodes.V1_5,
                Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL,
                type.getInternalName(),
                null,
                Type.getInternalName(parent),
                null);
        GeneratorAdapter constructor = method(CONSTRUCTOR);
        constructor.loadThis();
        constructor.invokeConstructor(Type.getType(parent), CONSTRUCTOR);
        constructor.returnValue();
        constructor.endMethod();
    }

    public static Type typeOf(DType dtype) {
        return dtype == DType.F32 ? Type.FLOAT_TYPE : Type.DOUBLE_TYPE;
    }

    public static Type arrayOf(DType dtype) {
        return Type.getType("[" + typeOf(dtype));
    }

    public Type type() {
        return type;
    }

    public ClassWriter writer() {
        return writer;
    }

    public GeneratorAdapter method(Method method) {
        return new GeneratorAdapter(Opcodes.ACC_PUBLIC, method, null, null, writer);
    }

    public Class<?> load() {
        return new Loader(writer.toByteArray()).define();
    }

    private static final class Loader extends ClassLoader {
        private final byte[] bytes;

        Loader(byte[] bytes) {
            super(GeneratedClass.class.getClassLoader());
            this.bytes = bytes;
        }

        Class<?> define() {
            return defineClass(null, bytes, 0, bytes.length);
        }

        /** This is how BCEL's repository finds the class for Aparapi, and finds it again after forgetting it. */
        @Override
        public @Nullable InputStream getResourceAsStream(String name) {
            return name.startsWith("bowline/") ? new ByteArrayInputStream(bytes) : null;
        }
    }
}
