package dev.bowline.gpu.op;

/** An op that also has Aparapi kernels. Its {@link #compute} is the fallback, and must agree with them to rounding. */
public interface KernelOp extends Op {
    /** Lists the kernels that fill every cell of every output. Nothing runs yet, and there may be no device at all. */
    void launch(Launcher device);

    /** What NaN or an infinity in an output means. A kernel cannot throw, so it may write NaN to fail its node. */
    default String whyNotFinite() {
        return "its kernel gave NaN or an infinity from finite inputs";
    }
}
