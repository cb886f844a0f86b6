package dev.bowline.gpu;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.internal.ElementType;
import dev.bowline.gpu.internal.Sizes;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.plan.TickState;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;

/**
 * Saved state, little-endian: a mark, the version, the length of a JSON header, the header, every value's numbers in
 * the header's order, and a CRC-32 of all that.
 */
final class StateFormat {
    private static final byte[] MARK = "BOWLINE-STATE\n".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 1;
    private static final long BYTES_MAX = Integer.MAX_VALUE - 8;

    private StateFormat() {}

    static byte[] write(TickState snapshot) {
        JsonObject.Builder nodes = JsonObject.builder();
        List<Tensor> values = new ArrayList<>();
        new TreeMap<>(snapshot.histories()).forEach((id, history) -> {
            nodes.put(
                    id,
                    JsonArray.copyOf(
                            history.stream().map(value -> write(value.shape())).toList()));
            values.addAll(history);
        });
        byte[] header = JsonObject.of("tick", snapshot.tick(), "nodes", nodes.build())
                .toString()
                .getBytes(StandardCharsets.UTF_8);
        long size = MARK.length
                + 3L * Integer.BYTES
                + header.length
                + values.stream().mapToLong(Tensor::bytes).sum();
        if (size > BYTES_MAX) {
            throw new GraphException("the state takes " + Sizes.bytes(size) + ", and only 2 GiB can be saved");
        }
        ByteBuffer out = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
        out.put(MARK).putInt(VERSION).putInt(header.length).put(header);
        for (Tensor value : values) {
            ElementType.ofArray(value.data()).put(value.data(), 0, value.shape().length(), out);
            out.position(out.position() + (int) value.bytes());
        }
        return out.putInt(checksum(out.array())).array();
    }

    static TickState read(byte[] saved) {
        if (saved.length < MARK.length + 3 * Integer.BYTES
                || !Arrays.equals(saved, 0, MARK.length, MARK, 0, MARK.length)) {
            throw new GraphException("this is not the saved state of a graph");
        }
        ByteBuffer in = ByteBuffer.wrap(saved).order(ByteOrder.LITTLE_ENDIAN).position(MARK.length);
        int version = in.getInt();
        if (version != VERSION) {
            throw new GraphException(
                    "the saved state has version " + version + ", but this Bowline reads only version " + VERSION);
        } else if (in.getInt(saved.length - Integer.BYTES) != checksum(saved)) {
            throw new GraphException("the saved state is damaged: its checksum does not match");
        }
        try {
            return readBody(in.limit(saved.length - Integer.BYTES));
        } catch (IllegalArgumentException e) {
            throw new GraphException("the saved state is damaged: " + e.getMessage());
        }
    }

    private static TickState readBody(ByteBuffer in) {
        int length = in.getInt();
        requireLeft(length, in);
        byte[] text = new byte[length];
        in.get(text);
        Json header = Json.parse(new String(text, StandardCharsets.UTF_8));
        Map<String, List<Tensor>> histories = new TreeMap<>();
        header.path("nodes")
                .asObject()
                .forEach((id, shapes) -> histories.put(
                        id,
                        shapes.asArray().stream()
                                .map(shape -> read(readShape(shape), in))
                                .toList()));
        return new TickState(header.path("tick").asLong(), histories);
    }

    private static Tensor read(Shape shape, ByteBuffer in) {
        ElementType element = ElementType.of(shape.kind());
        requireLeft(Math.min(shape.rows(), shape.columns()) < 0 ? -1 : (long) shape.length() * element.bytes(), in);
        Tensor value = new Tensor(shape, element.newArray(shape.length()));
        element.get(in, value.data(), 0, shape.length());
        in.position(in.position() + (int) value.bytes());
        return value;
    }

    private static void requireLeft(long bytes, ByteBuffer in) {
        if (bytes < 0 || bytes > in.remaining()) {
            throw new GraphException("a size in it does not fit the " + in.remaining() + " bytes that are left");
        }
    }

    private static JsonObject write(Shape shape) {
        return JsonObject.builder()
                .put("kind", shape.kind().name())
                .put("rows", shape.rows())
                .put("columns", shape.columns())
                .putIfPresent("box", shape.box().map(ValueJson::write).orElse(null))
                .put("originX", JsonNumber.of(shape.originX()))
                .put("originY", JsonNumber.of(shape.originY()))
                .put("names", JsonArray.copyOf(shape.names()))
                .build();
    }

    private static Shape readShape(Json shape) {
        return new Shape(
                Kind.valueOf(shape.path("kind").asString()),
                (int) shape.path("rows").asLong(),
                (int) shape.path("columns").asLong(),
                shape.path("box").isNull() ? null : ValueJson.readBox(shape.path("box")),
                shape.path("originX").asDouble(),
                shape.path("originY").asDouble(),
                shape.path("names").asArray().stream().map(Json::asString).toList());
    }

    private static int checksum(byte[] saved) {
        CRC32 crc = new CRC32();
        crc.update(saved, 0, saved.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
