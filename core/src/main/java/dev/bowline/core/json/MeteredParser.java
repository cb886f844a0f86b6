package dev.bowline.core.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A parser that keeps count of the heap that the value being read takes, and tells a watcher before it reads more text. The
 * watcher stops it by throwing. Not thread-safe.
 */
final class MeteredParser extends JsonParserDelegate {
    /** A token is gathered as chars, and copied twice on its way to a string. */
    private static final int BYTES_PER_PENDING_BYTE = 4;

    /** A value smaller than this pays for each use of a name, which saves looking it up. */
    private static final int SHARES_NAMES_FROM = 8 << 10;

    /** Makes the parser that does the work. */
    interface Opener {
        JsonParser open(InputStream bytes) throws IOException;
    }

    private final Meter meter;
    private Map<String, String> names = new HashMap<>();

    private MeteredParser(JsonParser parser, Meter meter) {
        super(parser);
        this.meter = meter;
    }

    static MeteredParser of(InputStream bytes, Opener opener, LongConsumer watcher) throws IOException {
        Meter meter = new Meter(bytes, watcher);
        return new MeteredParser(opener.open(meter), meter);
    }

    /** Tells the watcher what the value took, and counts the next from nothing. */
    void endValue() {
        meter.watcher.accept(meter.made);
        meter.made = 0;
        if (!names.isEmpty()) {
            names = new HashMap<>();
        }
    }

    /** The sizes are those of {@link Json#footprint}, with the place of each value in a list that grows. */
    @Override
    public @Nullable JsonToken nextToken() throws IOException {
        JsonToken token = delegate.nextToken();
        if (token != null) {
            meter.made += switch (token) {
                case START_OBJECT, START_ARRAY -> 96;
                case VALUE_STRING -> 64 + getTextLength() * 3L / 2;
                case VALUE_NUMBER_INT -> getTextLength() < 19 ? 32 : 128 + getTextLength() / 2;
                case VALUE_NUMBER_FLOAT -> getTextLength() < 19 ? 72 : 128 + getTextLength() / 2;
                case END_OBJECT, END_ARRAY -> 0;
                default -> 8;
            };
        }
        meter.pending = 0;
        return token;
    }

    @Override
    public @Nullable String nextFieldName() throws IOException {
        if (nextToken() != JsonToken.FIELD_NAME) {
            return null;
        }
        String name = currentName();
        String known = meter.made < SHARES_NAMES_FROM ? null : names.putIfAbsent(name, name);
        if (known != null) {
            return known;
        }
        // The string, and its entries here and in the builder of a large object.
        meter.made += 144 + name.length() * 3L / 2;
        return name;
    }

    private static final class Meter extends FilterInputStream {
        final LongConsumer watcher;
        long made;
        /** The bytes read since the last token. */
        long pending;

        Meter(InputStream bytes, LongConsumer watcher) {
            super(bytes);
            this.watcher = watcher;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            watcher.accept(made + BYTES_PER_PENDING_BYTE * pending);
            int count = in.read(buffer, offset, length);
            pending += Math.max(0, count);
            return count;
        }
    }
}
