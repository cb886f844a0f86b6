package dev.bowline.gpu.io;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.Value;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Collects frames of a grid or matrix, and draws them as a looping GIF on one colour scale. Not thread-safe. */
public final class Animation {
    public static final int FRAMES_MAX = 200;

    private static final int FRAME_CENTISECONDS = 6;
    private static final int LAST_FRAME_CENTISECONDS = 150;
    private static final int GREYS = 32;
    private static final int COLOURS = 256 - GREYS;

    private record Frame(long tick, Heatmap map) {}

    private final String title;
    private final List<Frame> frames = new ArrayList<>();

    public Animation(String title) {
        this.title = title;
    }

    /**
     * Refuses a shape that cannot be animated.
     *
     * @throws GraphException saying what can
     */
    public static void requireDrawable(Shape shape) {
        if (shape.kind() != Kind.GRID && shape.kind() != Kind.MATRIX) {
            throw new GraphException(shape + " cannot be animated; grids and matrices can");
        }
    }

    /** Adds a frame. It keeps only as many cells as will be drawn. */
    public void add(long tick, Value value) {
        requireDrawable(value.shape());
        if (frames.size() == FRAMES_MAX) {
            throw new GraphException("an animation holds at most " + FRAMES_MAX + " frames");
        } else if (!frames.isEmpty() && !frames.get(0).map().shape().equals(value.shape())) {
            throw new GraphException("every frame must have the shape of the first");
        }
        frames.add(new Frame(tick, new Heatmap(value, Heatmap.MOVING)));
    }

    public byte[] gif() {
        double low = frames.stream()
                .mapToDouble(frame -> frame.map().min())
                .min()
                .orElseThrow(() -> new GraphException("an animation needs a frame"));
        double high =
                frames.stream().mapToDouble(frame -> frame.map().max()).max().orElseThrow();
        int[] palette = new int[GREYS + COLOURS];
        Arrays.setAll(
                palette,
                i -> i < GREYS
                        ? Colours.mix(Colours.INK, Colours.PAPER, i / (GREYS - 1.0))
                        : Colours.scale((i - GREYS) / (COLOURS - 1.0)));
        Map<Integer, Byte> nearest = new HashMap<>();

        ImageWriter writer = ImageIO.getImageWritersByFormatName("gif").next();
        ByteArrayOutputStream gif = new ByteArrayOutputStream();
        try (var out = new MemoryCacheImageOutputStream(gif)) {
            writer.setOutput(out);
            writer.prepareWriteSequence(null);
            ImageWriteParam notInterlaced = writer.getDefaultWriteParam();
            notInterlaced.setProgressiveMode(ImageWriteParam.MODE_DISABLED);
            for (int i = 0; i < frames.size(); i++) {
                Frame frame = frames.get(i);
                BufferedImage image = indexed(
                        frame.map()
                                .draw(title, "tick " + frame.tick(), low, high)
                                .image(),
                        palette,
                        nearest);
                writer.writeToSequence(new IIOImage(image, null, timing(writer, image, i)), notInterlaced);
            }
            writer.endWriteSequence();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            writer.dispose();
        }
        return gif.toByteArray();
    }

    /**
     * The image in the nearest colours of a palette; Java2D's own conversion would dither. The map remembers the choices
     * from frame to frame.
     */
    private static BufferedImage indexed(BufferedImage image, int[] palette, Map<Integer, Byte> nearest) {
        int width = image.getWidth();
        int height = image.getHeight();
        int[] pixels = (int[]) image.getRaster().getDataElements(0, 0, width, height, null);
        byte[] indices = new byte[pixels.length];
        for (int i = 0; i < pixels.length; i++) {
            indices[i] = i > 0 && pixels[i] == pixels[i - 1]
                    ? indices[i - 1]
                    : nearest.computeIfAbsent(pixels[i], colour -> (byte) Colours.nearest(colour, palette));
        }
        var model = new IndexColorModel(8, palette.length, palette, 0, false, -1, DataBuffer.TYPE_BYTE);
        BufferedImage indexed = new BufferedImage(width, height, BufferedImage.TYPE_BYTE_INDEXED, model);
        indexed.getRaster().setDataElements(0, 0, width, height, indices);
        return indexed;
    }

    private IIOMetadata timing(ImageWriter writer, BufferedImage image, int index) throws IOException {
        IIOMetadata metadata = writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), null);
        IIOMetadataNode root = new IIOMetadataNode(metadata.getNativeMetadataFormatName());
        IIOMetadataNode control = child(root, "GraphicControlExtension");
        control.setAttribute("disposalMethod", "none");
        control.setAttribute("userInputFlag", "FALSE");
        control.setAttribute("transparentColorFlag", "FALSE");
        control.setAttribute("transparentColorIndex", "0");
        control.setAttribute(
                "delayTime", String.valueOf(index == frames.size() - 1 ? LAST_FRAME_CENTISECONDS : FRAME_CENTISECONDS));
        if (index == 0) {
            IIOMetadataNode loop = child(child(root, "ApplicationExtensions"), "ApplicationExtension");
            loop.setAttribute("applicationID", "NETSCAPE");
            loop.setAttribute("authenticationCode", "2.0");
            loop.setUserObject(new byte[] {1, 0, 0}); // For ever.
        }
        metadata.mergeTree(root.getNodeName(), root);
        return metadata;
    }

    private static IIOMetadataNode child(IIOMetadataNode parent, String name) {
        return (IIOMetadataNode) parent.appendChild(new IIOMetadataNode(name));
    }
}
