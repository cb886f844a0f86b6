package dev.bowline.gpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Grid;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Matrix;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.RandomGraphs;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NpyTest {
    @Test
    void aGridIsWrittenAsNumpyWritesIt() {
        byte[] file = Npy.write(Grid.of(2, 1, new float[] {1, -2}));

        assertThat(file)
                .hasSize(128 + 8)
                .startsWith(0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, 118, 0)
                .endsWith('\n', 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0);
        assertThat(new String(file, 10, 118, StandardCharsets.US_ASCII).strip())
                .isEqualTo("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }");
    }

    @Test
    void whatIsWrittenIsReadBackExactly() {
        Matrix matrix = Matrix.of(3, 5, RandomGraphs.cells(15, 1));
        Points points = Points.of(new double[] {5e6 + 0.25, 5e6 + 7}, new double[] {-1, 3.5});

        assertThat(Npy.read(Npy.write(matrix), Kind.MATRIX)).isEqualTo(matrix);
        assertThat(Npy.read(Npy.write(points), Kind.POINTS)).isEqualTo(points);
    }

    @ParameterizedTest
    @CsvSource({
        "<i2, False, 0100 0200 0300 ffff, -1",
        ">i2, False, 0001 0002 0003 fffe, -2",
        "<u2, True, 0100 0300 0200 ffff, 65535",
        "<f2, False, 003c 0040 0042 fffb, -65504",
        ">f2, True, 3c00 4200 4000 0001, 0x1p-24",
        "|u1, False, 01 02 03 80, 128",
        "<i8, True, 0100000000000000 0300000000000000 0200000000000000 0400000000000000, 4",
        ">f8, False, 3ff0000000000000 4000000000000000 4008000000000000 3fe0000000000000, 0.5"
    })
    void otherTypesByteOrdersAndLayoutsAreRead(String type, String columnMajor, String data, float last) {
        assertThat(Npy.read(file(type, columnMajor, "2, 2", data), Kind.GRID))
                .isEqualTo(Grid.of(2, 2, new float[] {1, 2, 3, last}));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            <f2; 1, 1; 007c; row 1, column 1 is Infinity, not a finite number
            >f8; 1, 1; 7e37e43c8800759c; row 1, column 1 is 1.0E300, which is too large for a 32-bit float
            >i4; 1, 2; 6553f1006553f132; row 1, column 2 is 1700000050, which f32 would round to 1700000000
            >u4; 1, 1; ffffffff; is 4294967295, which f32 would round to 4294967296
            >i8; 1, 1; ffffffe8b7891800; is -100000000000, which f32 would round to -99999997952
            >f8; 2, 1; 3fe000000000000041d954fc4c800000; row 2, column 1 is 1700000050, which f32 would round
            <c8; 1, 1; 0000000000000000; must hold float16, float32
            |O; 1, 1; 00; must hold float16, float32
            |u1; 1, 1, 1; 00; one or two dimensions
            |u1; 2, 2; 000000; takes 4 bytes, but the file has 3
            |u1; 999999999, 999999999; 00; but the file has 1
            <f4; 1, 1; 0000c07f; row 1, column 1 is NaN
            """)
    void anythingElseIsRefusedWithItsCause(String type, String shape, String data, String cause) {
        assertThatThrownBy(() -> Npy.read(file(type, "False", shape, data), Kind.GRID))
                .isInstanceOf(GraphException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void doublesAreWrittenAsFloat64AndReadByTheDtypeAskedFor() {
        Grid grid = Grid.of(2, 1, new double[] {0.1, 1234.000000001});
        byte[] file = Npy.write(grid);

        assertThat(new String(file, StandardCharsets.US_ASCII)).contains("'descr': '<f8'");
        assertThat(Npy.read(file, Kind.GRID, Npy.dtype(file))).isEqualTo(grid);
        assertThat(Npy.read(file, Kind.GRID)).isEqualTo(Grid.of(2, 1, new float[] {0.1f, 1234}));
    }

    @Test
    void integersThatNoDoubleHoldsAreRefusedToo() {
        assertThat(Npy.read(file(">i8", "False", "1, 1", "0020000000000002"), Kind.GRID, DType.F64)
                        .get(0, 0))
                .isEqualTo(0x1p53 + 2);
        assertThatThrownBy(() -> Npy.read(file(">i8", "False", "1, 1", "0020000000000001"), Kind.GRID, DType.F64))
                .hasMessageContaining("is 9007199254740993, which f64 would round to 9007199254740992; no dtype");
        assertThatThrownBy(() -> Npy.read(file(">u8", "False", "1, 1", "ffffffffffffffff"), Kind.GRID, DType.F64))
                .hasMessageContaining("is 18446744073709551615, which f64");
    }

    @Test
    void aFileThatIsCutShortOrNewerIsRefused() {
        byte[] file = Npy.write(Grid.of(1, 1, new float[1]));
        for (int length = 0; length < file.length; length++) {
            byte[] cut = Arrays.copyOf(file, length);
            assertThatThrownBy(() -> Npy.read(cut, Kind.GRID)).isInstanceOf(GraphException.class);
        }
        file[6] = 4;
        assertThatThrownBy(() -> Npy.read(file, Kind.GRID)).hasMessageContaining("version 4");
    }

    @Test
    void anArchiveOfArraysIsCalledOne() {
        assertThatThrownBy(() -> Npy.read(new byte[] {'P', 'K', 3, 4}, Kind.GRID))
                .hasMessageContaining(".npz");
    }

    private static byte[] file(String type, String columnMajor, String shape, String data) {
        String header = "{'descr': '" + type + "', 'fortran_order': " + columnMajor + ", 'shape': (" + shape + "), }\n";
        String text = "\u0093NUMPY\1\0" + (char) header.length() + "\0" + header;
        return HexFormat.of()
                .parseHex(HexFormat.of().formatHex(text.getBytes(StandardCharsets.ISO_8859_1)) + data.replace(" ", ""));
    }
}
