package dev.bowline.spring.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.ResolvedRecursiveType;
import dev.bowline.core.internal.binding.ApplicationTypes;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Lets Jackson 2, which binds payloads, use Jackson 3's modules. A type for which they have a serializer or a deserializer, or that has
 * one of Jackson 3's own annotations, is handed to Jackson 3 as text. The two share all other annotations, so mixins are copied.
 */
final class Jackson3Bridge extends NopAnnotationIntrospector {
    @SuppressWarnings("unchecked")
    private static final Class<? extends Annotation>[] OWN_ANNOTATIONS = (Class<? extends Annotation>[])
            new Class<?>[] {JsonSerialize.class, JsonDeserialize.class, JsonNaming.class};

    private final JsonMapper plain = new JsonMapper();
    private final Map<Class<?>, Class<?>> mixins = new HashMap<>();
    private final JsonMapper mapper;

    private Jackson3Bridge(List<JacksonModule> modules) {
        JsonMapper.Builder notingMixins = new JsonMapper.Builder(new JsonFactory()) {
            @Override
            public JsonMapper.Builder addMixIn(Class<?> type, Class<?> mixin) {
                mixins.put(type, mixin);
                return super.addMixIn(type, mixin);
            }
        };
        this.mapper = notingMixins
                .addModules(modules)
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .build();
    }

    static Module over(ListableBeanFactory beans) {
        Jackson3Bridge bridge = new Jackson3Bridge(
                beans.getBeanProvider(JacksonModule.class).orderedStream().toList());
        return new SimpleModule() {
            @Override
            public void setupModule(SetupContext context) {
                bridge.mixins.forEach(context::setMixInAnnotations);
                context.insertAnnotationIntrospector(bridge);
            }
        };
    }

    @Override
    public @Nullable Object findSerializer(Annotated what) {
        if (!hasOwnAnnotation(what)
                && !isCustom(what, (by, type) -> by._serializationContext().findValueSerializer(type))) {
            return null;
        }
        return new JsonSerializer<>() {
            @Override
            public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
                provider.defaultSerializeValue(write(value), out);
            }

            @Override
            public void serializeWithType(
                    Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer naming)
                    throws IOException {
                serialize(value, out, provider);
            }
        };
    }

    @Override
    public @Nullable Object findDeserializer(Annotated what) {
        if (!hasOwnAnnotation(what)
                && !isCustom(
                        what, (by, type) -> by._deserializationContext().findNonContextualValueDeserializer(type))) {
            return null;
        }
        JavaType type = typeOf(what.getType());
        return new JsonDeserializer<>() {
            @Override
            public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
                return read(context.readValue(in, Json.class), type);
            }

            @Override
            public Object deserializeWithType(JsonParser in, DeserializationContext context, TypeDeserializer naming)
                    throws IOException {
                return deserialize(in, context);
            }
        };
    }

    @Override
    public @Nullable Object findKeySerializer(Annotated what) {
        if (!isCustom(what, (by, type) -> by._serializationContext().findKeySerializer(type, null))) {
            return null;
        }
        return new JsonSerializer<>() {
            @Override
            public void serialize(Object key, JsonGenerator out, SerializerProvider provider) throws IOException {
                out.writeFieldName(write(Map.of(key, 0)).asObject().name(0));
            }
        };
    }

    @Override
    public @Nullable Object findKeyDeserializer(Annotated what) {
        if (!isCustom(what, (by, type) -> by._deserializationContext().findKeyDeserializer(type, null))) {
            return null;
        }
        JavaType map = mapper.getTypeFactory()
                .constructMapType(Map.class, typeOf(what.getType()), mapper.constructType(Object.class));
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String name, DeserializationContext context) throws IOException {
                return ((Map<?, ?>) read(JsonObject.of(name, 0), map))
                        .keySet()
                        .iterator()
                        .next();
            }
        };
    }

    private Json write(Object value) throws JsonMappingException {
        return Json.parse(explained(() -> mapper.writeValueAsString(value)));
    }

    private Object read(Json value, JavaType type) throws JsonMappingException {
        return explained(() -> mapper.readValue(value.toString(), type));
    }

    private static <T> T explained(Supplier<T> work) throws JsonMappingException {
        try {
            return work.get();
        } catch (JacksonException e) {
            JsonMappingException problem = new JsonMappingException(null, e.getOriginalMessage(), e);
            for (int i = e.getPath().size() - 1; i >= 0; i--) {
                JacksonException.Reference step = e.getPath().get(i);
                problem.prependPath(
                        step.getPropertyName() == null
                                ? new JsonMappingException.Reference(step.from(), step.getIndex())
                                : new JsonMappingException.Reference(step.from(), step.getPropertyName()));
            }
            throw problem;
        }
    }

    private static boolean isApplications(Annotated what) {
        return what instanceof AnnotatedClass && what.getType() != null && ApplicationTypes.include(what.getRawType());
    }

    /** A record's component passes its annotations on to its field. */
    private static boolean hasOwnAnnotation(Annotated what) {
        return isApplications(what)
                && what instanceof AnnotatedClass type
                && Stream.<Iterable<? extends Annotated>>of(List.of(type), type.fields(), type.memberMethods())
                        .flatMap(members -> StreamSupport.stream(members.spliterator(), false))
                        .anyMatch(member -> member.hasOneOf(OWN_ANNOTATIONS));
    }

    /** Whether Jackson 3 finds something else for this type with the modules than without them. */
    private boolean isCustom(Annotated what, BiFunction<JsonMapper, JavaType, Object> find) {
        return isApplications(what)
                && !Objects.equals(
                        classOf(() -> find.apply(mapper, typeOf(what.getType()))),
                        classOf(() -> find.apply(plain, typeOf(what.getType()))));
    }

    private static @Nullable Class<?> classOf(Supplier<@Nullable Object> lookup) {
        try {
            Object found = lookup.get();
            return found == null ? null : found.getClass();
        } catch (JacksonException none) {
            return null;
        }
    }

    private JavaType typeOf(com.fasterxml.jackson.databind.JavaType type) {
        JavaType[] parameters = type.getBindings().getTypeParameters().stream()
                .map(parameter -> parameter instanceof ResolvedRecursiveType
                        ? mapper.constructType(parameter.getRawClass())
                        : typeOf(parameter))
                .toArray(JavaType[]::new);
        return parameters.length == 0 || type.isArrayType()
                ? mapper.constructType(type.getRawClass())
                : mapper.getTypeFactory().constructParametricType(type.getRawClass(), parameters);
    }
}
