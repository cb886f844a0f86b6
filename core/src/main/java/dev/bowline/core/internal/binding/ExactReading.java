package dev.bowline.core.internal.binding;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.deser.std.EnumDeserializer;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonString;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.YearMonth;
import java.util.Date;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces those of Jackson's readers that guess or round. A property whose own annotation says how it is written keeps
 * Jackson's reader, since its author has chosen.
 */
final class ExactReading extends BeanDeserializerModifier {
    private interface ReadRule {
        Object read(JsonParser in, DeserializationContext context, JsonDeserializer<?> usual) throws IOException;
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription type, JsonDeserializer<?> usual) {
        Class<?> wanted = type.getBeanClass();
        Function<Json, Object> conversion = ScalarConversions.conversionTo(wanted);
        if (conversion != null) {
            return new Reader(
                    usual, (in, context, unused) -> convert(JsonTokens.read(in), wanted, conversion, context));
        } else if (wanted.getName().equals("java.sql.Timestamp")) {
            Function<Json, Object> asDate = requireNonNull(ScalarConversions.conversionTo(Date.class));
            return new Reader(usual, (in, context, dates) -> {
                convert(JsonTokens.read(in), wanted, asDate, context);
                return dates.deserialize(in, context);
            });
        } else if (usual instanceof BeanDeserializerBase bean && takesPrimitiveNumber(bean.getValueInstantiator())) {
            return new Reader(usual, ExactReading::throughCreator);
        }
        boolean isText = usual instanceof FromStringDeserializer
                || wanted == YearMonth.class
                || Date.class.isAssignableFrom(wanted);
        return isText ? new Reader(usual, ExactReading::onlyText) : usual;
    }

    /** Such as {@code OptionalInt}. */
    @Override
    public JsonDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config, ReferenceType type, BeanDescription description, JsonDeserializer<?> usual) {
        return modifyDeserializer(config, description, usual);
    }

    @Override
    public JsonDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config, JavaType type, BeanDescription description, JsonDeserializer<?> usual) {
        boolean goesByName = usual instanceof EnumDeserializer
                && description.findJsonValueAccessor() == null
                && !description.getClassAnnotations().has(JsonFormat.class);
        return goesByName ? new Reader(usual, ExactReading::onlyName) : usual;
    }

    @Override
    public JsonDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription description, JsonDeserializer<?> usual) {
        Class<?> item = type.getContentType().getRawClass();
        Function<Json, Object> conversion = ScalarConversions.conversionTo(item);
        if (!item.isPrimitive() || conversion == null) {
            return usual;
        }
        return new Reader(usual, (in, context, others) -> {
            if (!in.isExpectedStartArrayToken()) {
                // Bytes and characters come as text.
                return others.deserialize(in, context);
            }
            JsonArray items = JsonTokens.read(in).asArray();
            Object array = Array.newInstance(item, items.size());
            for (int i = 0; i < items.size(); i++) {
                try {
                    Array.set(array, i, convert(items.get(i), item, conversion, context));
                } catch (JsonMappingException e) {
                    throw JsonMappingException.wrapWithPath(e, array, i);
                }
            }
            return array;
        });
    }

    /** Numbers and times as a map's keys. A whole number has one spelling there, or two keys could become one. */
    @Override
    public KeyDeserializer modifyKeyDeserializer(DeserializationConfig config, JavaType type, KeyDeserializer usual) {
        Class<?> wanted = type.getRawClass();
        Function<Json, Object> conversion = ScalarConversions.conversionTo(wanted);
        if (conversion == null || wanted == Boolean.class) {
            return usual;
        }
        Function<Json, Object> fromName = !Number.class.isAssignableFrom(wanted)
                ? conversion
                : name -> {
                    Object key = conversion.apply(JsonNumber.of(new BigDecimal(name.asString())));
                    boolean isWhole = !(key instanceof Double || key instanceof Float || key instanceof BigDecimal);
                    if (isWhole && !key.toString().equals(name.asString())) {
                        throw new JsonException("as a key it must be written " + key);
                    }
                    return key;
                };
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String name, DeserializationContext context) throws IOException {
                return convert(new JsonString(name), wanted, fromName, context);
            }
        };
    }

    private static Object convert(
            Json value, Class<?> wanted, Function<Json, Object> conversion, DeserializationContext context)
            throws JsonMappingException {
        try {
            return conversion.apply(value);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            String shown = value.depth() == 0 && value.weight() <= 80 ? value.toString() : value.describe();
            return context.reportInputMismatch(
                    wanted, "%s does not fit the type %s: %s", shown, wanted.getSimpleName(), e.getMessage());
        }
    }

    private static boolean takesPrimitiveNumber(ValueInstantiator creators) {
        return (creators.canCreateFromInt() || creators.canCreateFromLong() || creators.canCreateFromDouble())
                && !creators.canCreateFromBigDecimal()
                && !creators.canCreateFromBigInteger();
    }

    /** For a type that wraps one number, and is made by a constructor or factory that takes it. */
    private static Object throughCreator(JsonParser in, DeserializationContext context, JsonDeserializer<?> usual)
            throws IOException {
        if (!in.currentToken().isNumeric() || !(usual instanceof BeanDeserializerBase bean)) {
            return usual.deserialize(in, context);
        }
        ValueInstantiator creators = bean.getValueInstantiator();
        JsonNumber given = (JsonNumber) JsonTokens.read(in);
        boolean takesWhole = creators.canCreateFromInt() || creators.canCreateFromLong();
        Class<?> wanted = creators.canCreateFromDouble() && !(takesWhole && given.isLong())
                ? double.class
                : creators.canCreateFromLong() ? long.class : int.class;
        Number number =
                (Number) convert(given, wanted, requireNonNull(ScalarConversions.conversionTo(wanted)), context);
        if (number instanceof Double) {
            return creators.createFromDouble(context, number.doubleValue());
        }
        return number instanceof Long
                ? creators.createFromLong(context, number.longValue())
                : creators.createFromInt(context, number.intValue());
    }

    private static Object onlyText(JsonParser in, DeserializationContext context, JsonDeserializer<?> usual)
            throws IOException {
        return in.hasToken(JsonToken.VALUE_STRING) || in.hasToken(JsonToken.VALUE_EMBEDDED_OBJECT)
                ? usual.deserialize(in, context)
                : context.reportInputMismatch(
                        usual,
                        "expected a string but found %s",
                        JsonTokens.read(in).describe());
    }

    /** Jackson would take 1 or "1" for the second constant. */
    private static Object onlyName(JsonParser in, DeserializationContext context, JsonDeserializer<?> usual)
            throws IOException {
        boolean isName = !in.hasToken(JsonToken.VALUE_STRING)
                || !in.getText().matches("\\s*\\d+\\s*")
                || Stream.of(usual.handledType().getFields())
                        .map(constant -> constant.getAnnotation(JsonProperty.class))
                        .anyMatch(Objects::nonNull);
        return isName
                ? onlyText(in, context, usual)
                : context.reportInputMismatch(
                        usual,
                        "\"%s\" names no %s",
                        in.getText(),
                        usual.handledType().getSimpleName());
    }

    private static final class Reader extends DelegatingDeserializer {
        private final ReadRule rule;

        Reader(JsonDeserializer<?> usual, ReadRule rule) {
            super(usual);
            this.rule = rule;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> usual) {
            return new Reader(usual, rule);
        }

        @Override
        public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
                throws JsonMappingException {
            JsonDeserializer<?> exact = super.createContextual(context, property);
            return isFormatted(property) ? requireNonNull(exact.getDelegatee()) : exact;
        }

        private static boolean isFormatted(@Nullable BeanProperty property) {
            return property != null
                    && (property.getAnnotation(JsonFormat.class) != null
                            || property.getAnnotation(JsonSerialize.class) != null);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return rule.read(in, context, _delegatee);
        }
    }
}
