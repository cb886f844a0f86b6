package dev.bowline.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelimitedTextTest {
    private static final String SYMBOLS = "a1é \"\"',;\t|\n\r\r#\\";

    /** The file is several buffers long, so that quotes and line ends fall on their edges. */
    @ParameterizedTest
    @ValueSource(chars = {',', ';', '\t', '|'})
    void anyCellsAreReadBackWithTheirLines(char separator) {
        Random random = new Random(separator);
        StringBuilder file = new StringBuilder();
        List<String> expected = new ArrayList<>();
        for (long line = 1; expected.size() < 4000; ) {
            List<String> cells = Stream.generate(() -> random.ints(random.nextInt(6), 0, SYMBOLS.length())
                            .mapToObj(i -> SYMBOLS.substring(i, i + 1))
                            .collect(joining()))
                    .limit(3)
                    .toList();
            String row = cells.stream()
                    .map(cell -> cell.matches("[a1é'#\\\\]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"')
                    .collect(joining(String.valueOf(separator)));
            file.append(row).append(List.of("\n", "\r\n", "\r").get(random.nextInt(3)));
            expected.add(line + " " + cells);
            line += row.lines().count();
        }

        List<String> read = text(file.toString())
                .scan(rows -> rows.map(row -> row.line() + " " + row.cells()).toList());

        assertThat(read).isEqualTo(expected);
    }

    @Test
    void aRowWithTooManyCellsIsRefused() {
        assertThat(text("1,".repeat(65_535) + "1").head().get(0).size()).isEqualTo(65_536);
        assertThatThrownBy(() -> text("1,2\n" + "1,".repeat(65_536) + "1").head())
                .hasMessage("in.csv:2: this row is past the limit of 65,536 cells");
    }

    @Test
    void aRowWithNoEndIsRefused() {
        DelimitedText.Source endless = () -> new InputStream() {
            @Override
            public int read() {
                return 'a';
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                Arrays.fill(buffer, offset, offset + length, (byte) 'a');
                return length;
            }
        };

        assertThatThrownBy(() -> DelimitedText.open("in.csv", endless, TableSettings.NONE, start -> false)
                        .head())
                .hasMessageStartingWith("in.csv:1: this row is past the limit of " + LineReader.ROW_CHARS_MAX);
    }

    private static DelimitedText text(String file) {
        return DelimitedText.open(
                "in.csv", () -> new ByteArrayInputStream(file.getBytes(UTF_8)), TableSettings.NONE, start -> false);
    }
}
