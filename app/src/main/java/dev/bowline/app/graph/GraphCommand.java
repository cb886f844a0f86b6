package dev.bowline.app.graph;

import dev.bowline.files.Bytes;
import dev.bowline.gpu.DeviceChoice;
import dev.bowline.gpu.DeviceInfo;
import dev.bowline.gpu.op.Registry;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The commands under {@code bowline graph}. */
@Command(
        name = "graph",
        description = "Run an operation graph, or list its ops and devices.",
        subcommands = GraphRunCommand.class)
public final class GraphCommand {
    @Spec
    private CommandSpec spec;

    @Command(description = "List the ops, or describe one.")
    void ops(
            @Parameters(arity = "0..1", paramLabel = "OP", description = "The op to describe in full.") @Nullable
                    String name,
            @Option(names = "--markdown", description = "Print the whole reference as Markdown.") boolean markdown) {
        Registry registry = Registry.standard();
        PrintWriter out = spec.commandLine().getOut();
        if (name != null) {
            out.print(OpReference.describe(registry.get(name)));
        } else {
            out.print(markdown ? OpReference.markdown(registry) : OpReference.list(registry));
        }
    }

    @Command(description = "List the devices, and the one that auto picks.")
    void devices() {
        PrintWriter out = spec.commandLine().getOut();
        List<DeviceInfo> devices = DeviceInfo.all();
        for (DeviceInfo device : devices) {
            String kind = device.isGpu() ? "gpu" : "opencl";
            out.printf(
                    "%-7s %s (%s), %s%n", kind, device.name(), device.platform(), Bytes.inWords(device.memoryBytes()));
        }
        out.printf("cpu     plain Java on %d cores%n%n", Runtime.getRuntime().availableProcessors());
        String otherwise = devices.isEmpty() ? "cpu, as OpenCL has no device here" : "cpu, as OpenCL has no GPU here";
        out.println("auto picks "
                + DeviceChoice.AUTO.pick(devices).map(DeviceInfo::name).orElse(otherwise));
    }
}
