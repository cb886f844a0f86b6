package dev.bowline.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.BlobStore;
import dev.bowline.core.json.Json;
import dev.bowline.fuzz.Target;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.plan.TickState;
import dev.bowline.gpu.io.Npy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** A graph's file, its saved state, and its values as a log holds them. It is in this package to reach their readers. */
public final class GraphTargets {
    private static final Grid GRID = Grid.of(2, 2, new float[] {1, 2, 3, 4});

    /** Has the grid under every digest. */
    private static final BlobStore BLOBS = new BlobStore() {
        @Override
        public String put(byte[] content) {
            return "0".repeat(64);
        }

        @Override
        public byte[] get(String digest) {
            return Npy.write(GRID);
        }
    };

    public static final List<Target> ALL = List.of(
            Target.ofJson(
                    "graph", GraphException.class, file -> Graph.fromJson(file).toJson(), GraphTargets::graphs),
            new Target("graph-state", GraphException.class, GraphTargets::state, GraphTargets::states),
            // The graph's controller names the input in any such refusal.
            Target.ofJson(
                    "graph-value",
                    IllegalArgumentException.class,
                    GraphTargets::value,
                    () -> Stream.of(
                            ValueJson.write(GRID, BLOBS),
                            Json.parse("[[1, 2], [3, 4]]"),
                            Json.parse("[{\"x\": 1, \"y\": 2}]"))));

    private GraphTargets() {}

    private static Stream<Json> graphs() {
        return Stream.of("graph.json", "hotspots.json", "density.json")
                .flatMap(name -> Target.files(name, "examples", "config/src"))
                .map(file -> Json.parse(new String(file, UTF_8)));
    }

    private static void value(Json json) {
        List<Kind> kinds = List.of(Kind.POINTS, Kind.GRID, Kind.MATRIX);
        int length = json.toString().length();
        ValueJson.read(json, kinds.get(length % kinds.size()), length % 2 == 0 ? DType.F32 : DType.F64, BLOBS);
    }

    /** With a sound checksum, so that it reaches the decoder. */
    private static void state(byte[] body) {
        CRC32 crc = new CRC32();
        crc.update(body);
        ByteBuffer saved = ByteBuffer.allocate(body.length + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        State.restore(saved.put(body).putInt((int) crc.getValue()).array()).save();
    }

    private static Stream<byte[]> states() {
        Tensor cells = new Tensor(GRID.shape(), new float[4]);
        byte[] saved = StateFormat.write(new TickState(3, Map.of("u", List.of(cells, cells))));
        return Stream.of(Arrays.copyOf(saved, saved.length - Integer.BYTES));
    }
}
