package dev.bowline.gpu.io;

import static java.util.Objects.requireNonNull;

import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import org.apache.fontbox.ttf.GlyphData;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into outlines, in the font that comes in this jar. FontBox reads the font, because {@code java.awt.Font}
 * needs FreeType, fontconfig and an installed font even to load a font file.
 */
final class Typeface {
    private static @Nullable TrueTypeFont font;

    private Typeface() {}

    /**
     * The text at {@code size} pixels to the em, with its baseline starting at (0, 0). A character that the font lacks
     * is an empty box.
     */
    static synchronized Shape outline(String text, double size) {
        try {
            if (font == null) {
                font = new TTFParser()
                        .parseEmbedded(requireNonNull(Typeface.class.getResourceAsStream("DejaVuSans-subset.ttf")));
            }
            double scale = size / font.getUnitsPerEm();
            AffineTransform pen = AffineTransform.getScaleInstance(scale, -scale);
            Path2D outline = new Path2D.Double();
            for (int character :
                    Normalizer.normalize(text, Normalizer.Form.NFC).codePoints().toArray()) {
                int id = font.getUnicodeCmapLookup().getGlyphId(character);
                GlyphData glyph = font.getGlyph().getGlyph(id);
                if (glyph != null) {
                    outline.append(glyph.getPath().getPathIterator(pen), false);
                }
                pen.translate(font.getAdvanceWidth(id), 0);
            }
            return outline;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
