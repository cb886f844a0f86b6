package dev.bowline.gpu.io;

import dev.bowline.gpu.Field;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Points;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Table;
import dev.bowline.gpu.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import javax.imageio.ImageIO;

/**
 * Draws values: a grid or matrix with a colour scale and its maximum marked, points as dots, a histogram as bars, and a
 * persistence diagram as a plot. The same value always gives the same pixels.
 */
public final class Pictures {
    static final List<String> DIAGRAM = List.of("dim", "birth", "death");
    static final List<String> HISTOGRAM = List.of("low", "high", "count");

    private Pictures() {}

    /**
     * Refuses a shape that has no picture.
     *
     * @throws GraphException saying what can be drawn
     */
    public static void requireDrawable(Shape shape) {
        if (shape.kind() == Kind.RECORD
                || !List.of(List.of(), DIAGRAM, HISTOGRAM).contains(shape.names())) {
            throw new GraphException(
                    shape + " cannot be drawn; points, grids, matrices, histograms and persistence diagrams can");
        }
    }

    /** A title for a field's picture: "z (getisOrd)". */
    public static String title(Field field) {
        return field.reference() + " (" + field.op() + ")";
    }

    /** A PNG about 800 pixels wide. The title may have Latin, Greek and Cyrillic letters. */
    public static byte[] png(Value value, String title) {
        requireDrawable(value.shape());
        Chart chart;
        if (value instanceof Points points) {
            chart = Plots.scatter(points, title);
        } else if (value instanceof Table table) {
            chart = table.shape().names().equals(DIAGRAM) ? Plots.diagram(table, title) : Plots.histogram(table, title);
        } else {
            chart = new Heatmap(value, Heatmap.STILL).still(title);
        }
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        try (var out = new javax.imageio.stream.MemoryCacheImageOutputStream(png)) {
            ImageIO.write(chart.image(), "png", out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return png.toByteArray();
    }
}
