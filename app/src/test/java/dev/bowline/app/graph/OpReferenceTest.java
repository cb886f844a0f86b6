package dev.bowline.app.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.Op;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Registry;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpReferenceTest {
    private final Op sift = new Op() {
        @Override
        public Signature signature() {
            return Signature.of("sift", "Keeps |x| <y, or `x * y`. It costs $1 * n.")
                    .input("x", Kind.GRID)
                    .optionalInput("y", Kind.GRID)
                    .output("out", Kind.GRID)
                    .param(Param.text("rule", "x || y", 80, "Has `<`, `||` and *."));
        }

        @Override
        public List<Shape> shapes(Call call) {
            return List.of(call.shape("x"));
        }

        @Override
        public void compute(Cpu cpu) {
            throw new AssertionError("it is only described");
        }
    };

    @Test
    void optionalPortsAreMarkedAndTextIsQuoted() {
        assertThat(OpReference.list(Registry.standard().with(sift))).contains("sift: x, y? -> out   [rule=\"x || y\"]");
        assertThat(OpReference.describe(sift))
                .contains(
                        "x (grid), y (grid, optional) → out (grid)",
                        "rule: text of up to 80 characters; by default \"x || y\"");
    }

    @Test
    void markdownEscapesMarkupOutsideCodeAndBarsInTables() {
        assertThat(OpReference.markdown(Registry.standard().with(sift)).lines())
                .contains(
                        "| [sift](#sift) | Keeps \\|x\\| \\<y, or `x * y`. |",
                        "Keeps |x| \\<y, or `x * y`. It costs $1 \\* n. It runs on the CPU only.",
                        "| `rule` | `\"x \\|\\| y\"` | text of up to 80 characters | Has `<`, `\\|\\|` and \\*. |");
    }
}
