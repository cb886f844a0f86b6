package dev.bowline.core.internal.binding;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Lets any {@code ObjectMapper} read a {@link Json}, or one kind of it. */
public final class JsonValueReader extends JsonDeserializer<Json> implements ContextualDeserializer {
    private final Class<?> kind;

    public JsonValueReader() {
        this(Json.class);
    }

    private JsonValueReader(Class<?> kind) {
        this.kind = kind;
    }

    @Override
    public JsonValueReader createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        JavaType wanted = context.getContextualType();
        return wanted == null ? this : new JsonValueReader(wanted.getRawClass());
    }

    @Override
    public Json deserialize(JsonParser in, DeserializationContext context) throws IOException {
        Json value = in.hasToken(JsonToken.FIELD_NAME) || in.hasToken(JsonToken.END_OBJECT)
                ? restOfObject(in)
                : JsonTokens.read(in);
        return kind.isInstance(value)
                ? value
                : context.reportInputMismatch(
                        kind, "expected a %s but found %s", kind.getSimpleName(), value.describe());
    }

    /** Jackson may have stepped into an object before it asks for it. */
    private static Json restOfObject(JsonParser in) throws IOException {
        JsonObject.Builder object = JsonObject.builder();
        for (; in.hasToken(JsonToken.FIELD_NAME); in.nextToken()) {
            String name = in.currentName();
            in.nextToken();
            object.put(name, JsonTokens.read(in));
        }
        return object.build();
    }

    @Override
    public @Nullable Json getNullValue(DeserializationContext context) {
        return kind.isInstance(JsonNull.NULL) ? JsonNull.NULL : null;
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
        return null;
    }
}
