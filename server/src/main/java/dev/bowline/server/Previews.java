package dev.bowline.server;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.Box;
import dev.bowline.gpu.DType;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import dev.bowline.gpu.io.Npy;
import dev.bowline.gpu.io.Pictures;
import dev.bowline.gpu.op.Op;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Port;
import dev.bowline.gpu.op.Signature;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ops and values as the page draws them. A large value is thinned to what a screen can show. */
final class Previews {
    private static final int SIDE_MAX = 512;
    private static final int POINTS_MAX = 20_000;
    private static final int ROWS_MAX = 5000;

    private Previews() {}

    static JsonObject op(Op op) {
        Signature signature = op.signature();
        return JsonObject.builder()
                .put("name", signature.name())
                .put("description", signature.description())
                .put("inputs", ports(signature.inputs()))
                .put("outputs", ports(signature.outputs()))
                .put("params", signature.params().stream().map(Previews::param).toList())
                .build();
    }

    private static List<JsonObject> ports(List<Port> ports) {
        return ports.stream()
                .map(port -> JsonObject.of(
                                "name",
                                port.name(),
                                "kinds",
                                port.kinds().stream().map(Kind::toString).toList())
                        .with("optional", port.optional()))
                .toList();
    }

    private static JsonObject param(Param param) {
        return JsonObject.builder()
                .put("name", param.name())
                .put("type", param.type().name().toLowerCase(Locale.ROOT))
                .put("default", param.defaultValue())
                .put("min", param.min())
                .put("max", param.max())
                .put("labels", param.labels())
                .put("takes", param.describeValues())
                .put("description", param.description())
                .build();
    }

    static JsonObject shape(Shape shape) {
        return JsonObject.of("kind", shape.kind().toString(), "text", shape.toString());
    }

    static JsonObject value(Value value) {
        Shape shape = value.shape();
        JsonObject.Builder view =
                shape(shape).toBuilder().put("rows", shape.rows()).put("columns", shape.columns());
        if (shape.kind() == Kind.GRID || shape.kind() == Kind.MATRIX) {
            return raster(
                    value,
                    view.putIfPresent("bbox", shape.box().map(Box::toList).orElse(null)));
        }
        int shown = Math.min(shape.rows(), shape.kind() == Kind.POINTS ? POINTS_MAX : ROWS_MAX);
        List<JsonArray> rows = IntStream.range(0, shown)
                .map(i -> (int) ((long) i * shape.rows() / shown))
                .mapToObj(row -> JsonArray.copyOf(IntStream.range(0, shape.columns())
                        .mapToObj(column -> number(value.get(row, column)))
                        .toList()))
                .toList();
        return view.put("names", shape.kind() == Kind.POINTS ? List.of("x", "y") : shape.names())
                .put("data", JsonArray.copyOf(rows))
                .build();
    }

    /** Each cell shown is the largest of those that it stands for, so that no peak is lost. */
    private static JsonObject raster(Value value, JsonObject.Builder view) {
        int rows = value.shape().rows();
        int columns = value.shape().columns();
        int height = Math.min(rows, SIDE_MAX);
        int width = Math.min(columns, SIDE_MAX);
        double[] cells = new double[width * height];
        Arrays.fill(cells, Double.NEGATIVE_INFINITY);
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        for (int row = 0; row < rows; row++) {
            int start = (int) ((long) row * height / rows) * width;
            for (int column = 0; column < columns; column++) {
                double cell = value.get(row, column);
                int at = start + (int) ((long) column * width / columns);
                cells[at] = Math.max(cells[at], cell);
                all.accept(cell);
            }
        }
        DType dtype = value.shape().dtype();
        ByteBuffer bytes = ByteBuffer.allocate(cells.length * dtype.bytes()).order(ByteOrder.LITTLE_ENDIAN);
        for (double cell : cells) {
            if (dtype == DType.F32) {
                bytes.putFloat((float) cell);
            } else {
                bytes.putDouble(cell);
            }
        }
        return view.put("dtype", dtype.toString())
                .put("width", width)
                .put("height", height)
                .put("min", number(all.getMin()))
                .put("mean", number(all.getAverage()))
                .put("max", number(all.getMax()))
                .put("cells", Base64.getEncoder().encodeToString(bytes.array()))
                .build();
    }

    static Kind inputKind(String name) {
        return Stream.of(Kind.POINTS, Kind.GRID, Kind.MATRIX)
                .filter(kind -> kind.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new HttpError(400, "the kind must be points, grid or matrix, but is " + name));
    }

    static DType dtype(String name) {
        return Stream.of(DType.values())
                .filter(dtype -> dtype.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new HttpError(400, "the dtype must be f32 or f64, but is " + name));
    }

    /** A picture of an array that is stored as {@code .npy}. */
    static byte[] png(byte[] array, String kind, Optional<String> bbox) {
        Value value = Npy.read(array, inputKind(kind), Npy.dtype(array));
        Optional<Box> box = bbox.map(Previews::box);
        return Pictures.png(value instanceof Grid grid && box.isPresent() ? grid.in(box.get()) : value, "");
    }

    private static Box box(String text) {
        try {
            double[] sides = Json.parse("[" + text + "]").asArray().stream()
                    .mapToDouble(Json::asDouble)
                    .toArray();
            if (sides.length == 4) {
                return new Box(sides[0], sides[1], sides[2], sides[3]);
            }
        } catch (JsonException e) {
            // Refused below.
        }
        throw new HttpError(400, "bbox must be minX,minY,maxX,maxY");
    }

    private static Json number(double number) {
        return Double.isFinite(number) ? JsonNumber.of(number) : JsonNull.NULL;
    }
}
