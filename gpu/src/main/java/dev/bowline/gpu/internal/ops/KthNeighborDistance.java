package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** Each point's distance to its k-th nearest neighbour, found through a tree, so that clusters and strays cost little. */
final class KthNeighborDistance implements KernelOp {
    private static final int K_MAX = 128;

    @Override
    public Signature signature() {
        return Signature.of(
                        "kthNeighborDistance",
                        "The distance from each point to its k-th nearest other point, as an n × 1 matrix. Points that"
                                + " coincide are neighbours at distance 0.")
                .input("points", Kind.POINTS)
                .output("rho", Kind.MATRIX)
                .param(Param.integer("k", 4, 1, K_MAX, "Which neighbour; less than the number of points."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        Shape points = call.shape("points");
        int k = call.integer("k");
        if (points.isKnown() && k >= points.rows()) {
            throw new GraphException(
                    "k is " + k + ", so it needs at least " + (k + 1) + " points, but has " + points.rows());
        }
        return List.of(Shape.matrix(points.rows(), 1));
    }

    /**
     * Each point searches its own leaf, then the sibling of each ancestor in turn, so the nearest points come first and
     * most boxes are passed over. Node numbers say where to go next, and no stack is needed.
     */
    @Override
    public void launch(Launcher device) {
        int count = device.shape("points").rows();
        int k = device.integer("k");
        CurveTree tree = CurveTree.launch(device, device.inputDoubles("points"), device.shape("points"));
        int leaves = tree.leaves;
        int[] order = tree.order;
        double[] sorted = tree.points;
        double[] boxes = tree.boxes;
        float[] rho = device.output("rho");
        Kernel search = new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                if (i < count) {
                    double x = sorted[2 * i];
                    double y = sorted[2 * i + 1];
                    double[] nearest = new double[K_MAX];
                    for (int rank = 0; rank < k; rank++) {
                        nearest[rank] = Double.MAX_VALUE;
                    }
                    int searched = leaves + i / CurveTree.LEAF;
                    int root = searched;
                    int node = root;
                    while (node > 0) {
                        double gapX = max(0.0, max(boxes[4 * node] - x, x - boxes[4 * node + 2]));
                        double gapY = max(0.0, max(boxes[4 * node + 1] - y, y - boxes[4 * node + 3]));
                        int near = gapX * gapX + gapY * gapY < nearest[k - 1] ? 1 : 0;
                        int first = max(node - leaves, -1) * CurveTree.LEAF;
                        int end = near == 1 && node >= leaves ? min(first + CurveTree.LEAF, count) : first;
                        for (int j = first; j < end; j++) {
                            double dx = sorted[2 * j] - x;
                            double dy = sorted[2 * j + 1] - y;
                            double squared = dx * dx + dy * dy;
                            if (j != i && squared < nearest[k - 1]) {
                                int place = k - 1;
                                while (place > 0 && nearest[place - 1] > squared) {
                                    nearest[place] = nearest[place - 1];
                                    place--;
                                }
                                nearest[place] = squared;
                            }
                        }
                        int descend = node < leaves ? near : 0;
                        int next = 2 * node;
                        if (descend == 0) {
                            while (node != root && node % 2 == 1) {
                                node = node / 2;
                            }
                            next = node + 1;
                        }
                        if (descend == 0 && node == root) {
                            searched = root == searched ? searched : searched / 2;
                            root = searched ^ 1;
                            next = root;
                        }
                        node = next;
                    }
                    rho[order[i]] = (float) sqrt(nearest[k - 1]);
                }
            }
        };
        device.launch(search, count);
    }

    @Override
    public void compute(Cpu cpu) {
        int k = cpu.integer("k");
        float[] rho = cpu.output("rho");
        KdTree tree = new KdTree(cpu, cpu.inputDoubles("points"));
        cpu.parallel(rho.length, (from, to) -> {
            double[] nearest = new double[k];
            for (int i = from; i < to; i++) {
                rho[tree.original(i)] = (float) Math.sqrt(tree.kthSquaredDistance(i, nearest));
            }
        });
    }
}
