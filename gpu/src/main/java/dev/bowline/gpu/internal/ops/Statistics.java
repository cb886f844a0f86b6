package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** Summary statistics of a grid or matrix. */
final class Statistics implements KernelOp {
    // Where the record holds what other ops read from it.
    static final int MEAN = 2;
    static final int STD = 3;

    private static final Shape RECORD = Shape.record("count", "sum", "mean", "std", "min", "max");

    @Override
    public Signature signature() {
        return Signature.of(
                        "statistics",
                        "The `count`, `sum`, `mean`, `std`, `min` and `max` of the cells. Sums are taken in 64 bits, and"
                                + " `std` divides by the count, as `numpy.std` does.")
                .input("in", Kind.GRID, Kind.MATRIX)
                .output("statistics", Kind.RECORD);
    }

    @Override
    public boolean takesDoubleCells() {
        return true;
    }

    @Override
    public List<Shape> shapes(Call call) {
        return List.of(RECORD);
    }

    @Override
    public void launch(Launcher device) {
        Shape in = device.shape("in");
        double[] record = device.outputDoubles("statistics");
        if (in.hasDoubleCells()) {
            DoubleStatistics.launch(device, device.inputDoubles("in"), in.length(), record);
        } else {
            launch(device, device.input("in"), in.length(), record);
        }
    }

    /** The same record in scratch, for another op's kernels. */
    static double[] launch(Launcher device, float[] values, int count) {
        double[] record = device.doubles(RECORD.length());
        launch(device, values, count, record);
        return record;
    }

    private static void launch(Launcher device, float[] values, int count, double[] record) {
        double[] moments = Moments.launch(device, values, count);
        Kernel finish = new Kernel() {
            @Override
            public void run() {
                if (getGlobalId() == 0) {
                    double base = values[0];
                    double offset = moments[Moments.SUM] / count;
                    record[0] = count;
                    record[1] = base * count + moments[Moments.SUM];
                    record[MEAN] = base + offset;
                    record[STD] = sqrt(max(0.0, moments[Moments.SQUARES] / count - offset * offset));
                    record[4] = moments[Moments.MIN];
                    record[5] = moments[Moments.MAX];
                }
            }
        };
        device.launch(finish, 1);
    }

    @Override
    public void compute(Cpu cpu) {
        double[] record = cpu.shape("in").hasDoubleCells()
                ? DoubleStatistics.of(cpu, cpu.inputDoubles("in"))
                : of(cpu, cpu.input("in"));
        System.arraycopy(record, 0, cpu.outputDoubles("statistics"), 0, record.length);
    }

    private static double[] of(Cpu cpu, float[] values) {
        Moments moments = Moments.of(cpu, values);
        return new double[] {
            values.length, moments.sum(), moments.mean(), moments.deviation(), moments.min(), moments.max()
        };
    }
}
