package dev.bowline.core.internal.binding;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.Module;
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
import com.fasterxml.jackson.databind.util.LRUMap;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Jackson's data binding, set up for users' types. It is slow to start, and a machine fed with JSON never loads it. Installed
 * modules get a mapper of their own, which a value reaches only through one of the {@linkplain ApplicationTypes application's types}.
 */
public final class JavaBinding {
    private static final int CACHED_TYPES_MAX = 4096;

    /** By installation, oldest first. */
    private static final Map<Object, List<? extends Module>> INSTALLED = new LinkedHashMap<>();

    private static volatile JavaBinding current = plain();

    private final ObjectMapper own;
    private final ObjectMapper application;

    /** Each has looked up its type's mapping once and for all. */
    private final Function<Class<?>, ObjectReader> readers;

    private final Function<Class<?>, ObjectWriter> writers;
    private final Function<Class<?>, Set<String>> properties;

    private JavaBinding(ObjectMapper own, ObjectMapper application) {
        this.own = own;
        this.application = application;
        Function<Class<?>, ObjectMapper> mapperFor = type -> ApplicationTypes.include(type) ? application : own;
        this.readers = perType(type -> mapperFor.apply(type).readerFor(type));
        this.writers = perType(type -> mapperFor.apply(type).writerFor(type));
        this.properties = perType(type -> findProperties(mapperFor.apply(type), type));
    }

    private static JavaBinding plain() {
        ObjectMapper mapper = mapper(List.of());
        return new JavaBinding(mapper, mapper);
    }

    private static JavaBinding with(Stream<List<? extends Module>> installations) {
        List<Module> modules = installations.<Module>flatMap(List::stream).toList();
        if (modules.isEmpty()) {
            return plain();
        }
        Module keeping = ApplicationTypes.keepingJdkForms(mapper(List.of()));
        ObjectMapper application =
                mapper(Stream.concat(modules.stream(), Stream.of(keeping)).toList());
        return new JavaBinding(mapper(List.of(ApplicationTypes.writtenBy(application))), application);
    }

    /** Puts these in force until the result is run. If one cannot be set up, nothing changes. */
    public static synchronized Runnable install(List<? extends Module> modules) {
        Object installation = new Object();
        current = with(Stream.concat(INSTALLED.values().stream(), Stream.of(modules)));
        INSTALLED.put(installation, List.copyOf(modules));
        return () -> uninstall(installation);
    }

    private static synchronized void uninstall(Object installation) {
        if (INSTALLED.remove(installation) != null) {
            current = with(INSTALLED.values().stream());
        }
    }

    /** A later module wins, and the features are set after all of them. */
    private static ObjectMapper mapper(List<Module> modules) {
        return JsonMapper.builder()
                .disable(MapperFeature.IGNORE_DUPLICATE_MODULE_REGISTRATIONS)
                .addModules(new JavaTimeModule(), new Jdk8Module())
                .addModules(modules)
                .addModule(exactness())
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
    }

    public static Json write(Object value) throws IOException {
        JavaBinding binding = current;
        try (TokenBuffer tokens = new TokenBuffer(binding.own, false)) {
            binding.writers.apply(value.getClass()).writeValue(tokens, value);
            return JsonTokens.read(tokens.asParserOnFirstToken());
        } catch (StackOverflowError e) {
            throw new JsonException("a " + value.getClass().getName() + " holds itself, so it has no JSON form");
        }
    }

    public static <T> T read(Json value, Class<T> type) throws IOException {
        JavaBinding binding = current;
        try (JsonParser tokens = TreeView.of(value).traverse(binding.application)) {
            T result = binding.readers.apply(type).readValue(tokens);
            if (result == null) {
                throw new JsonException("expected a " + type.getSimpleName() + " but found null");
            }
            return result;
        }
    }

    /** The names of the fields that a record or bean takes. None if it may take any, as a map does. */
    public static Set<String> propertiesOf(Class<?> type) {
        return current.properties.apply(type);
    }

    private static Set<String> findProperties(ObjectMapper mapper, Class<?> type) {
        try {
            DefaultDeserializationContext context = ApplicationTypes.reading(mapper);
            JavaType declared = mapper.constructType(type);
            BeanDescription description = mapper.getDeserializationConfig().introspect(declared);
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

    /** A {@code ClassValue} would leave the mapper on the JDK's classes, and with it a restarted application's class loader. */
    private static <T> Function<Class<?>, T> perType(Function<Class<?>, T> make) {
        LookupCache<Class<?>, T> made = new LRUMap<>(16, CACHED_TYPES_MAX);
        return type -> {
            T known = made.get(type);
            if (known == null) {
                // Under no lock, since it initialises users' classes, which may bind values themselves.
                known = make.apply(type);
                made.put(type, known);
            }
            return known;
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
