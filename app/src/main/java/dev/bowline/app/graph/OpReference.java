package dev.bowline.app.graph;

import dev.bowline.core.json.Json;
import dev.bowline.gpu.op.Op;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Port;
import dev.bowline.gpu.op.Registry;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The registry in words: as a list, one op at a time, or as the reference page. */
final class OpReference {
    private static final Pattern CODE_OR_MARKUP = Pattern.compile("`[^`]*`|([*<\\\\])");

    private OpReference() {}

    static String list(Registry registry) {
        StringBuilder text = new StringBuilder();
        for (Op op : registry.ops()) {
            Signature signature = op.signature();
            String params = signature.params().stream()
                    .map(param -> param.name() + (param.defaultValue().isNull() ? "?" : "=" + defaultOf(param)))
                    .collect(Collectors.joining(", "));
            String inputs = signature.inputs().stream()
                    .map(port -> port.name() + (port.optional() ? "?" : ""))
                    .collect(Collectors.joining(", "));
            text.append(signature.name() + ": " + inputs)
                    .append(signature.inputs().isEmpty() ? "-> " : " -> ")
                    .append(String.join(", ", signature.outputNames()))
                    .append(params.isEmpty() ? "" : "   [" + params + "]")
                    .append("\n    " + firstSentence(signature).replace("`", "") + "\n");
        }
        return text + "\nbowline graph ops OP describes one in full.\n";
    }

    static String describe(Op op) {
        Signature signature = op.signature();
        StringBuilder text = new StringBuilder(signature.name() + ": " + ports(signature) + "\n\n");
        text.append(signature.description() + where(op) + "\n");
        for (Param param : signature.params()) {
            text.append("\n  " + param.name() + ": " + param.describeValues() + "; by default " + defaultOf(param))
                    .append("\n      " + param.description() + "\n");
        }
        return text.toString().replace("`", "");
    }

    static String markdown(Registry registry) {
        StringBuilder page = new StringBuilder("""
                # Op reference

                Generated from the registry by `./bowline graph ops --markdown > docs/ops.md`. See
                [the operation graph](graph.md) for how ops are wired and run, and [adding an op](graph-custom-ops.md)
                for writing your own. Grids are stored row by row from the top, and keep their box from op to op.

                | Op | Gives |
                |---|---|
                """);
        for (Op op : registry.ops()) {
            String name = op.signature().name();
            page.append("| [" + name + "](#" + name.toLowerCase(Locale.ROOT) + ") | "
                    + cell(firstSentence(op.signature())) + " |\n");
        }
        for (Op op : registry.ops()) {
            Signature signature = op.signature();
            page.append("\n## " + signature.name() + "\n\n" + ports(signature) + "\n\n");
            page.append(prose(signature.description()) + where(op) + "\n");
            if (!signature.params().isEmpty()) {
                page.append("\n| Parameter | Default | Takes | Meaning |\n|---|---|---|---|\n");
            }
            for (Param param : signature.params()) {
                page.append("| `"
                        + String.join(
                                " | ",
                                param.name() + "`",
                                cell(param.type() == Param.Type.TEXT ? "`" + defaultOf(param) + "`" : defaultOf(param)),
                                cell(param.describeValues()),
                                cell(param.description()))
                        + " |\n");
            }
        }
        return page.toString();
    }

    /** Markdown in which only backticks have a meaning. Between them, a backslash would be shown. */
    private static String prose(String text) {
        return CODE_OR_MARKUP.matcher(text).replaceAll(found -> found.group(1) == null ? "$0" : "\\\\$1");
    }

    /** A bar ends a table's cell even between backticks. */
    private static String cell(String text) {
        return prose(text).replace("|", "\\|");
    }

    private static String where(Op op) {
        return Op.isCpuOnly(op) ? " It runs on the CPU only." : "";
    }

    private static String ports(Signature signature) {
        return (signature.inputs().isEmpty() ? "" : ports(signature.inputs()) + " ") + "→ "
                + ports(signature.outputs());
    }

    private static String ports(List<Port> ports) {
        return ports.stream()
                .map(port -> "`" + port.name() + "` (" + port.describeKinds() + (port.optional() ? ", optional)" : ")"))
                .collect(Collectors.joining(", "));
    }

    private static String defaultOf(Param param) {
        Json value = param.defaultValue();
        return value.isNull() ? "none" : param.type() == Param.Type.CHOICE ? value.asString() : value.toString();
    }

    private static String firstSentence(Signature signature) {
        return signature.description().split("(?<=\\.) ", 2)[0];
    }
}
