package dev.bowline.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.config.Programme;
import dev.bowline.config.ProgrammeException;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.files.BadInput;
import dev.bowline.files.TableSettings;
import dev.bowline.files.ValueFiles;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.io.Npy;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What people write: programmes, with their spans of time and expressions, and files of numbers. */
final class TextTargets {
    static final List<Target> ALL = List.of(
            new Target(
                    "programme",
                    ProgrammeException.class,
                    yaml -> Programme.parse(new String(yaml, UTF_8)),
                    TextTargets::programmes),
            new Target(
                    "duration",
                    IllegalArgumentException.class,
                    text -> Durations.parse(new String(text, UTF_8)),
                    () -> inProgrammes(": (\\d+(?:ms|[dhms]))\\b")),
            new Target(
                    "expression",
                    ExpressionException.class,
                    text -> Expression.compile(new String(text, UTF_8)),
                    () -> inProgrammes("(?m): \"?(\\w[^:\n\"]*[<>=(][^:\n\"]*)\"?$")),
            new Target("csv", BadInput.class, file -> values("file.csv", file), TextTargets::points),
            new Target(
                    "npy",
                    BadInput.class,
                    file -> values("file.npy", file),
                    () -> points().map(csv ->
                            Npy.write(ValueFiles.read("file.csv", csv, Kind.POINTS, TableSettings.NONE)))));

    private TextTargets() {}

    /** The input's length chooses what it is read as. */
    private static void values(String name, byte[] file) {
        List<Kind> kinds = List.of(Kind.POINTS, Kind.GRID, Kind.MATRIX);
        ValueFiles.read(
                name,
                file,
                kinds.get(file.length % kinds.size()),
                file.length % 2 == 0 ? DType.F32 : DType.F64,
                TableSettings.NONE,
                shape -> {});
    }

    private static Stream<byte[]> points() {
        return Stream.concat(Target.files("ring.csv", "examples"), Target.files("pumps.csv", "gpu/src"));
    }

    private static Stream<byte[]> programmes() {
        return Target.files("pipeline.yaml", "examples", "actors/src", "app/src", "config/src");
    }

    private static Stream<byte[]> inProgrammes(String pattern) {
        return programmes()
                .flatMap(yaml -> Pattern.compile(pattern)
                        .matcher(new String(yaml, UTF_8))
                        .results())
                .map(found -> found.group(1).getBytes(UTF_8));
    }
}
