package dev.bowline.membrane.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.http.HttpHeaders;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes a body by its byte order mark or its stated charset, else as UTF-8, else as Latin-1, which loses no byte. */
final class BodyText {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?(\\p{Alnum}[\\w.:+-]*)");

    private BodyText() {}

    static String decode(byte[] body, HttpHeaders headers) {
        String text = marked(body)
                .or(() -> stated(headers))
                .flatMap(charset -> strictly(body, charset))
                .or(() -> strictly(body, UTF_8))
                .orElseGet(() -> new String(body, ISO_8859_1));
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static Optional<Charset> marked(byte[] body) {
        String start = new String(body, 0, Math.min(body.length, 3), ISO_8859_1);
        if (start.startsWith("\u00FE\u00FF") || start.startsWith("\u00FF\u00FE")) {
            return Optional.of(UTF_16);
        }
        return start.equals("\u00EF\u00BB\u00BF") ? Optional.of(UTF_8) : Optional.empty();
    }

    private static Optional<Charset> stated(HttpHeaders headers) {
        Matcher charset = CHARSET.matcher(headers.firstValue("Content-Type").orElse(""));
        return charset.find() && Charset.isSupported(charset.group(1))
                ? Optional.of(Charset.forName(charset.group(1)))
                : Optional.empty();
    }

    private static Optional<String> strictly(byte[] body, Charset charset) {
        try {
            return Optional.of(
                    charset.newDecoder().decode(ByteBuffer.wrap(body)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }
}
