package dev.bowline.membrane.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Splits bytes into server-sent events, and holds only the one that is not yet whole. */
final class EventStream {
    private static final Pattern START = Pattern.compile("\uFEFF?[\r\n]*+(data|event|id|retry)?:");

    private final Consumer<String> onData;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final StringBuilder data = new StringBuilder();
    private boolean isAfterReturn;

    EventStream(Consumer<String> onData) {
        this.onData = onData;
    }

    /** Whether a body that starts so is a stream. Servers mislabel both streams and whole replies, so no header decides. */
    static boolean startsWith(ByteArrayOutputStream start) {
        return START.matcher(start.toString(UTF_8)).lookingAt();
    }

    /** Takes the next byte, and says whether nothing is held now. */
    boolean take(byte next) {
        if (next == '\r' || (next == '\n' && !isAfterReturn)) {
            endLine();
        } else if (next != '\n') {
            line.write(next);
        }
        isAfterReturn = next == '\r';
        return line.size() == 0 && data.isEmpty();
    }

    /** Some servers leave out the blank line after their last event. */
    void end() {
        endLine();
        endLine();
    }

    private void endLine() {
        String text = line.toString(UTF_8);
        line.reset();
        if (text.startsWith("data:") || text.startsWith("\uFEFFdata:")) {
            data.append(text, text.indexOf(':') + 1, text.length()).append('\n');
        } else if (text.isEmpty()) {
            String whole = data.toString().strip();
            data.setLength(0);
            if (!whole.isEmpty()) {
                onData.accept(whole);
            }
        }
    }
}
