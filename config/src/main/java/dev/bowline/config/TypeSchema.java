package dev.bowline.config;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.bowline.core.internal.binding.ApplicationTypes;
import dev.bowline.core.internal.binding.JavaBinding;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives the JSON Schema of what {@link Json#as} reads as a record or bean, from the readers that Jackson builds for it. */
final class TypeSchema {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .build();

    private static final Set<Class<?>> OPTIONALS =
            Set.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);

    /** Each gives a property a form that its type does not show. */
    private static final List<Class<? extends Annotation>> RESHAPING =
            List.of(JsonDeserialize.class, JsonFormat.class, JsonTypeInfo.class, JsonUnwrapped.class);

    private final DeserializationContext context = ((DefaultDeserializationContext) MAPPER.getDeserializationContext())
            .createDummyInstance(MAPPER.getDeserializationConfig());
    private final Set<JavaType> enclosing = new HashSet<>();

    private TypeSchema() {}

    /** Throws {@link IllegalArgumentException} with the place, such as {@code Order.lines[].price}, that has no schema. */
    static JsonObject of(Class<?> type) {
        JsonObject schema = new TypeSchema().describe(MAPPER.constructType(type), type.getSimpleName());
        // A function whose type takes any names would be given the whole scope.
        if (!(schema.get("properties") instanceof JsonObject properties)
                || (!properties.isEmpty() && JavaBinding.propertiesOf(type).isEmpty())) {
            throw refusal(type.getSimpleName(), "it is not a record or bean with a fixed set of properties");
        }
        // Left out, a lone "args" could not be told from the scope's own.
        return properties.names().equals(List.of("args")) ? schema.with("required", properties.names()) : schema;
    }

    private JsonObject describe(JavaType type, String place) {
        JsonObject scalar = ScalarSchemas.of(type.getRawClass());
        if (scalar != null) {
            return scalar;
        } else if (!enclosing.add(type)) {
            throw refusal(place, type.getRawClass().getSimpleName() + " holds itself");
        }
        try {
            if (type.isReferenceType()) {
                return orNull(describe(type.getReferencedType(), place));
            } else if (type.isEnumType()) {
                return constants(type.getRawClass(), place);
            } else if (type.isArrayType() || type.isCollectionLikeType()) {
                return JsonObject.of("type", "array", "items", describe(type.getContentType(), place + "[]"));
            }
            return type.isMapLikeType() ? map(type, place) : bean(type, place);
        } catch (JsonMappingException e) {
            throw refusal(place, e.getOriginalMessage());
        } catch (JsonException e) {
            throw refusal(place, String.valueOf(e.getMessage()));
        } finally {
            enclosing.remove(type);
        }
    }

    private static JsonObject constants(Class<?> type, String place) {
        List<Json> names = new ArrayList<>();
        for (Object constant : type.getEnumConstants()) {
            Json name = Json.of(constant);
            if (!constant.equals(name.as(type))) {
                throw refusal(place, constant + " is not read as it is written");
            }
            names.add(name);
        }
        return JsonObject.builder()
                .putIfPresent("type", names.stream().allMatch(JsonString.class::isInstance) ? "string" : null)
                .put("enum", names)
                .build();
    }

    private JsonObject map(JavaType type, String place) {
        JsonObject keys = describe(type.getKeyType(), place + "'s keys");
        if ("integer".equals(keys.text("type"))) {
            keys = JsonObject.of("pattern", "^(0|-?[1-9][0-9]*)$");
        } else if (!keys.isEmpty() && !"string".equals(keys.text("type"))) {
            throw refusal(place, "its keys are neither text nor whole numbers");
        }
        return JsonObject.builder()
                .put("type", "object")
                .putIfPresent("propertyNames", keys.without("type").isEmpty() ? null : keys)
                .put("additionalProperties", describe(type.getContentType(), place + "[]"))
                .build();
    }

    private JsonObject bean(JavaType type, String place) throws JsonMappingException {
        String name = type.getRawClass().getSimpleName();
        if (type.isAbstract() || context.getConfig().findTypeDeserializer(type) != null) {
            throw refusal(place, name + " stands for several types");
        } else if (!(context.findNonContextualValueDeserializer(type) instanceof BeanDeserializerBase reader)) {
            throw refusal(place, name + " has a deserializer of its own");
        } else {
            ValueInstantiator creators = reader.getValueInstantiator();
            if (creators.canCreateUsingDelegate()) {
                return describe(creators.getDelegateType(context.getConfig()), place);
            } else if (creators.canCreateUsingArrayDelegate()) {
                return describe(creators.getArrayDelegateType(context.getConfig()), place);
            } else if (creators.canCreateFromObjectWith() || creators.canCreateUsingDefault()) {
                return properties(context.getConfig().introspect(type), reader, place);
            }
            JsonObject wrapped = ScalarSchemas.takenBy(creators);
            if (wrapped == null) {
                throw refusal(place, name + " has no constructor that Jackson can call");
            }
            return wrapped;
        }
    }

    private JsonObject properties(BeanDescription bean, BeanDeserializerBase reader, String place) {
        JsonObject.Builder properties = JsonObject.builder();
        List<String> required = new ArrayList<>();
        for (BeanPropertyDefinition declared : bean.findProperties()) {
            String at = place + "." + declared.getName();
            AnnotatedMember member = declared.getPrimaryMember();
            for (Class<? extends Annotation> annotation : RESHAPING) {
                if (member != null && member.hasAnnotation(annotation)) {
                    throw refusal(at, "@" + annotation.getSimpleName() + " decides its form");
                }
            }
            SettableBeanProperty property = reader.findProperty(declared.getName());
            if (property == null || property.isIgnorable()) {
                continue;
            }
            JsonObject schema = describe(property.getType(), at);
            boolean mayBeNull = OPTIONALS.contains(property.getType().getRawClass()) || isNullable(declared, bean);
            if (!mayBeNull || property.isRequired()) {
                required.add(property.getName());
            }
            properties.put(
                    property.getName(),
                    described(
                            mayBeNull ? orNull(schema) : schema,
                            property.getMetadata().getDescription()));
        }
        JsonObject found = properties.build();
        // This mapper lacks the application's modules, which only the real one can vouch for.
        if (bean.findAnySetterAccessor() == null
                && ApplicationTypes.include(bean.getBeanClass())
                && !JavaBinding.propertiesOf(bean.getBeanClass()).containsAll(found.names())) {
            throw refusal(place, "an installed Jackson module changes its form");
        }
        return described(
                JsonObject.builder()
                        .put("type", "object")
                        .put("properties", found)
                        .putIfPresent("required", required.isEmpty() ? null : required)
                        .build(),
                bean.findClassDescription());
    }

    /** Any library's {@code @Nullable} that lasts until run time. Jackson does not see those on a type, such as JSpecify's. */
    private static boolean isNullable(BeanPropertyDefinition property, BeanDescription bean) {
        List<AnnotatedElement> marked = new ArrayList<>();
        if (bean.getBeanClass().isRecord()) {
            Stream.of(bean.getBeanClass().getRecordComponents())
                    .filter(component -> component.getName().equals(property.getInternalName()))
                    .forEach(component -> marked.add(component.getAnnotatedType()));
        }
        AnnotatedMember member = property.getPrimaryMember();
        if (member != null && member.getMember() instanceof Executable taker) {
            var parameter = taker.getParameters()[member instanceof AnnotatedParameter one ? one.getIndex() : 0];
            marked.addAll(List.of(parameter, parameter.getAnnotatedType()));
        } else if (member != null && member.getMember() instanceof Field field) {
            marked.addAll(List.of(field, field.getAnnotatedType()));
        }
        return marked.stream()
                .flatMap(element -> Stream.of(element.getAnnotations()))
                .anyMatch(annotation ->
                        annotation.annotationType().getSimpleName().equals("Nullable"));
    }

    private static JsonObject orNull(JsonObject schema) {
        JsonObject.Builder wider = schema.toBuilder();
        if (schema.get("type") instanceof JsonString type) {
            wider.put("type", JsonArray.of(type, "null"));
        }
        if (schema.get("enum") instanceof JsonArray names && !names.items().contains(JsonNull.NULL)) {
            wider.put(
                    "enum",
                    Stream.concat(names.stream(), Stream.of(JsonNull.NULL)).toList());
        }
        return wider.build();
    }

    private static JsonObject described(JsonObject schema, @Nullable String description) {
        return description == null || description.isBlank() ? schema : schema.with("description", description);
    }

    private static IllegalArgumentException refusal(String place, String cause) {
        return new IllegalArgumentException("no schema can be derived for " + place + ": " + cause);
    }
}
