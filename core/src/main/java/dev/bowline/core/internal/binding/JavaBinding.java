package dev.bowline.core.internal.binding;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Jackson's data binding, set up for users' types. It is slow to start, and a machine fed with JSON never loads it. */
public final class JavaBinding {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModules(new JavaTimeModule(), new Jdk8Module(), exactness())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .withCoercionConfigDefaults(any -> any.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail))
            .withCoercionConfig(
                    LogicalType.Textual,
                    text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
            .build();

    /** Each has looked up its type's mapping once and for all. */
    private static final ClassValue<ObjectReader> READERS = perType(MAPPER::readerFor);

    private static final ClassValue<ObjectWriter> WRITERS = perType(MAPPER::writerFor);
    private static final ClassValue<Set<String>> PROPERTIES = perType(JavaBinding::findProperties);

    private JavaBinding() {}

    public static Json write(Object value) throws IOException {
        try (TokenBuffer tokens = new TokenBuffer(MAPPER, false)) {
            WRITERS.get(value.getClass()).writeValue(tokens, value);
            return JsonTokens.read(tokens.asParserOnFirstToken());
        } catch (StackOverflowError e) {
            throw new JsonException("a " + value.getClass().getName() + " holds itself, so it has no JSON form");
        }
    }

    public static <T> T read(Json value, Class<T> type) throws IOException {
        try (JsonParser tokens = TreeView.of(value).traverse(MAPPER)) {
            T result = READERS.get(type).readValue(tokens);
            if (result == null) {
                throw new JsonException("expected a " + type.getSimpleName() + " but found null");
            }
            return result;
        }
    }

    /** The names of the fields that a record or bean takes. None if it may take any, as a map does. */
    public static Set<String> propertiesOf(Class<?> type) {
        return PROPERTIES.get(type);
    }

    private static Set<String> findProperties(Class<?> type) {
        try {
            DefaultDeserializationContext context = ((DefaultDeserializationContext) MAPPER.getDeserializationContext())
                    .createDummyInstance(MAPPER.getDeserializationConfig());
            JavaType declared = MAPPER.constructType(type);
            BeanDescription description = MAPPER.getDeserializationConfig().introspect(declared);
            if (!(context.findNonContextualValueDeserializer(declared) instanceof BeanDeserializerBase reader)
                    || description.findAnySetterAccessor() != null
                    || reader.getValueInstantiator().canCreateUsingDelegate()) {
                return Set.of();
            }
            Set<String> names = new TreeSet<>();
            reader.properties().forEachRemaining(property -> {
                names.add(property.getName());
                property.findAliases(context.getConfig()).forEach(alias -> names.add(alias.getSimpleName()));
            });
            boolean unwraps = description.findProperties().stream()
                    .map(BeanPropertyDefinition::getPrimaryMember)
                    .anyMatch(member -> member != null && member.hasAnnotation(JsonUnwrapped.class));
            return unwraps ? Set.of() : names;
        } catch (JsonMappingException e) {
            throw new JsonException(e.getOriginalMessage());
        }
    }

    private static <T> ClassValue<T> perType(Function<Class<?>, T> make) {
        return new ClassValue<>() {
            @Override
            protected T computeValue(Class<?> type) {
                return make.apply(type);
            }
        };
    }

    private static SimpleModule exactness() {
        return new SimpleModule("bowline")
                .setSerializerModifier(new ExactWriting())
                .setDeserializerModifier(new ExactReading())
                .addSerializer(Json.class, new JsonSerializer<>() {
                    @Override
                    public void serialize(Json value, JsonGenerator out, SerializerProvider provider)
                            throws IOException {
                        JsonTokens.write(value, out);
                    }
                });
    }
}
