package dev.bowline.core.internal.binding;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.ser.ResolvableSerializer;
import com.fasterxml.jackson.databind.ser.std.StdKeySerializers;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Mends those of Jackson's writers that drop a type's name, a zone or digits, and refuses keys that cannot be read back. */
final class ExactWriting extends BeanSerializerModifier {
    private interface Writing {
        void write(Object value, JsonGenerator out, SerializerProvider provider, JsonSerializer<Object> usual)
                throws IOException;
    }

    @Override
    public JsonSerializer<?> modifySerializer(
            SerializationConfig config, BeanDescription type, JsonSerializer<?> writer) {
        JsonTypeInfo naming = type.getClassAnnotations().get(JsonTypeInfo.class);
        if (naming != null && naming.use() != JsonTypeInfo.Id.NONE) {
            return new Writer(writer, JsonTypeInfo.class, new WithTypeName(type.getType()));
        } else if (type.getBeanClass().getName().equals("java.sql.Timestamp")) {
            return new Writer(
                    writer,
                    JsonFormat.class,
                    (value, out, provider, usual) ->
                            out.writeString(((Date) value).toInstant().toString()));
        } else if (Calendar.class.isAssignableFrom(type.getBeanClass())) {
            return new Writer(
                    writer,
                    JsonFormat.class,
                    (value, out, provider, usual) -> provider.defaultSerializeValue(zoned((Calendar) value), out));
        }
        return writer;
    }

    private static ZonedDateTime zoned(Calendar calendar) {
        return calendar.toInstant().atZone(calendar.getTimeZone().toZoneId());
    }

    @Override
    public JsonSerializer<?> modifyKeySerializer(
            SerializationConfig config, JavaType type, BeanDescription description, JsonSerializer<?> usual) {
        if (type.hasRawClass(ZonedDateTime.class)) {
            return new Writer(
                    usual,
                    JsonFormat.class,
                    (key, out, provider, unused) ->
                            out.writeFieldName(DateTimeFormatter.ISO_ZONED_DATE_TIME.format((ZonedDateTime) key)));
        }
        return usual instanceof StdKeySerializers.Default
                ? new Writer(usual, JsonFormat.class, ExactWriting::writeKey)
                : usual;
    }

    /** Jackson writes a key of an unknown type by its {@code toString}, which is a name only if its author made it one. */
    private static void writeKey(
            Object key, JsonGenerator out, SerializerProvider provider, JsonSerializer<Object> usual)
            throws IOException {
        Class<?> type = key.getClass();
        if (key instanceof Collection
                || key instanceof Map
                || key instanceof Optional
                || key.toString().startsWith(type.isRecord() ? type.getSimpleName() + "[" : type.getName() + "@")) {
            provider.reportMappingProblem(
                    "a %s cannot be a map's key, which is text in JSON; give it a @JsonKey method",
                    type.getSimpleName());
        }
        usual.serialize(key, out, provider);
    }

    /** Jackson names a value's type only where the declared type asks for that, which a {@code List<?>} does not. */
    private static final class WithTypeName implements Writing {
        private final JavaType type;
        private volatile @Nullable TypeSerializer naming;

        WithTypeName(JavaType type) {
            this.type = type;
        }

        @Override
        public void write(Object value, JsonGenerator out, SerializerProvider provider, JsonSerializer<Object> usual)
                throws IOException {
            if (naming == null) {
                naming = provider.findTypeSerializer(type);
            }
            usual.serializeWithType(value, out, provider, naming);
        }
    }

    /** Writes in another way than Jackson's, except for a property on which an annotation of that kind has chosen one. */
    private static final class Writer extends JsonSerializer<Object>
            implements ContextualSerializer, ResolvableSerializer {
        private final JsonSerializer<Object> usual;
        private final Class<? extends Annotation> choice;
        private final Writing writing;

        @SuppressWarnings("unchecked")
        Writer(JsonSerializer<?> usual, Class<? extends Annotation> choice, Writing writing) {
            this.usual = (JsonSerializer<Object>) usual;
            this.choice = choice;
            this.writing = writing;
        }

        @Override
        public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
            writing.write(value, out, provider, usual);
        }

        @Override
        public void serializeWithType(
                Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer naming)
                throws IOException {
            usual.serializeWithType(value, out, provider, naming);
        }

        @Override
        public JsonSerializer<?> createContextual(SerializerProvider provider, @Nullable BeanProperty property)
                throws JsonMappingException {
            JsonSerializer<?> fitted = provider.handleSecondaryContextualization(usual, property);
            return property != null && property.getAnnotation(choice) != null
                    ? fitted
                    : new Writer(fitted, choice, writing);
        }

        @Override
        public void resolve(SerializerProvider provider) throws JsonMappingException {
            if (usual instanceof ResolvableSerializer resolvable) {
                resolvable.resolve(provider);
            }
        }

        @Override
        public JsonSerializer<Object> unwrappingSerializer(NameTransformer names) {
            return usual.unwrappingSerializer(names);
        }

        @Override
        public boolean isEmpty(SerializerProvider provider, Object value) {
            return usual.isEmpty(provider, value);
        }

        @Override
        public boolean usesObjectId() {
            return usual.usesObjectId();
        }
    }
}
