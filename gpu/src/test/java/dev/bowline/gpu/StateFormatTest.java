package dev.bowline.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class StateFormatTest {
    private static final String HEADER = """
            {"tick": 3, "nodes": {"u": [{"kind": "GRID", "rows": 1, "columns": 1, "originX": 0, "originY": 0, "names": []}]}}""";

    @Test
    void aSoundChecksumDoesNotMakeTheSizesTrue() {
        assertThat(State.restore(saved(HEADER.length(), HEADER)).tick()).isEqualTo(3);

        for (byte[] saved : List.of(
                saved(Integer.MAX_VALUE, HEADER),
                saved(-1, HEADER),
                changed("\"rows\": 1", "\"rows\": 2"),
                changed("\"rows\": 1", "\"rows\": -1"),
                changed(": 1,", ": 16384,"),
                changed("GRID", "CUBE"),
                changed("GRID", "GRID_F64"),
                changed("}}", "}"))) {
            assertThatThrownBy(() -> State.restore(saved))
                    .isInstanceOf(GraphException.class)
                    .hasMessageStartingWith("the saved state is damaged: ");
        }
    }

    @Test
    void aGridOfFloatsIsSavedAsTheFirstReleaseSavedIt() {
        byte[] released = Base64.getMimeDecoder().decode("""
                Qk9XTElORS1TVEFURQoBAAAAbgAAAHsidGljayI6Mywibm9kZXMiOnsiZmVlZGJhY2sxIjpbeyJr
                aW5kIjoiR1JJRCIsInJvd3MiOjEsImNvbHVtbnMiOjIsIm9yaWdpblgiOjAuMCwib3JpZ2luWSI6
                MC4wLCJuYW1lcyI6W119XX19zczMPQYsk07yBR9Q
                """);
        Graph graph = new Graph();
        Field held = graph.feedback(graph.grid(2, 1, new float[2]));
        held.close(held);
        State state = State.restore(released);

        assertThat(state.save()).isEqualTo(released);
        assertThat(Way.CPU.executor().<Grid>advance(held, 1, state).toArray())
                .containsExactly(0.1f, (float) 1.2345679e9);
    }

    private static byte[] changed(String sound, String damaged) {
        String header = HEADER.replace(sound, damaged);
        return saved(header.length(), header);
    }

    private static byte[] saved(int headerLength, String header) {
        ByteBuffer saved = ByteBuffer.allocate(30 + header.length()).order(ByteOrder.LITTLE_ENDIAN);
        saved.put("BOWLINE-STATE\n".getBytes(UTF_8)).putInt(1).putInt(headerLength);
        saved.put(header.getBytes(UTF_8)).putFloat(1);
        CRC32 crc = new CRC32();
        crc.update(saved.array(), 0, saved.position());
        return saved.putInt((int) crc.getValue()).array();
    }
}
