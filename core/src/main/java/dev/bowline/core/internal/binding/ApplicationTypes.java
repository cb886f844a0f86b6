package dev.bowline.core.internal.binding;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.Serializers;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The border between the types that installed modules decide on, and the JDK's and Bowline's. It is drawn as if by an annotation on
 * each class, which outranks whatever a module registers.
 */
public final class ApplicationTypes {
    private static final String BOWLINE =
            ApplicationTypes.class.getPackageName().replace("core.internal.binding", "");

    private interface Lookup {
        Object find(Class<?> type) throws JsonMappingException;
    }

    private ApplicationTypes() {}

    /** An array goes with its items. */
    public static boolean include(Class<?> type) {
        return !isJdk(type) && !type.getPackageName().startsWith(BOWLINE);
    }

    private static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || Objects.equals(loader, ClassLoader.getPlatformClassLoader());
    }

    /** One of the JDK's types that can hold none of the application's. */
    private static boolean isJdkValue(Class<?> type) {
        return isJdk(type)
                && type != Object.class
                && !type.isInterface()
                && !type.isArray()
                && type.getTypeParameters().length == 0
                && !Map.class.isAssignableFrom(type)
                && !Collection.class.isAssignableFrom(type);
    }

    /** For Bowline's mapper: the application's types in a list or a map are written by the other. */
    static Module writtenBy(ObjectMapper application) {
        JsonSerializer<Object> values = new JsonSerializer<>() {
            @Override
            public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
                application.writeValue(out, value);
            }
        };
        JsonSerializer<Object> keys = new JsonSerializer<>() {
            @Override
            public void serialize(Object key, JsonGenerator out, SerializerProvider provider) throws IOException {
                SerializerProvider theirs = application.getSerializerProviderInstance();
                theirs.findKeySerializer(key.getClass(), null).serialize(key, out, theirs);
            }
        };
        AnnotationIntrospector border = new NopAnnotationIntrospector() {
            @Override
            public @Nullable Object findSerializer(Annotated type) {
                return type instanceof AnnotatedClass && include(type.getRawType()) ? values : null;
            }

            @Override
            public @Nullable Object findKeySerializer(Annotated type) {
                return type instanceof AnnotatedClass && include(type.getRawType()) ? keys : null;
            }
        };
        return module(context -> context.insertAnnotationIntrospector(border));
    }

    /** For the application's mapper: the JDK's numbers, texts and times are written and read as by this plain one. */
    static Module keepingJdkForms(ObjectMapper plain) {
        AnnotationIntrospector border = new NopAnnotationIntrospector() {
            @Override
            public @Nullable Object findSerializer(Annotated type) {
                return ifJdkValue(
                        type, raw -> plain.getSerializerProviderInstance().findValueSerializer(raw));
            }

            @Override
            public @Nullable Object findDeserializer(Annotated type) {
                return ifJdkValue(
                        type, raw -> reading(plain).findNonContextualValueDeserializer(plain.constructType(raw)));
            }
        };
        // For keys, what a module registers outranks an annotation.
        return module(context -> {
            context.insertAnnotationIntrospector(border);
            context.addKeySerializers(new Serializers.Base() {
                @Override
                public @Nullable JsonSerializer<?> findSerializer(
                        SerializationConfig config, JavaType type, BeanDescription description) {
                    return (JsonSerializer<?>) ifJdkValue(
                            description.getClassInfo(),
                            raw -> plain.getSerializerProviderInstance().findKeySerializer(raw, null));
                }
            });
            context.addKeyDeserializers((type, config, description) ->
                    isJdkValue(type.getRawClass()) ? reading(plain).findKeyDeserializer(type, null) : null);
        });
    }

    private static @Nullable Object ifJdkValue(Annotated type, Lookup lookup) {
        try {
            return type instanceof AnnotatedClass && isJdkValue(type.getRawType())
                    ? lookup.find(type.getRawType())
                    : null;
        } catch (JsonMappingException e) {
            throw new IllegalArgumentException(e.getOriginalMessage(), e);
        }
    }

    static DefaultDeserializationContext reading(ObjectMapper mapper) {
        return ((DefaultDeserializationContext) mapper.getDeserializationContext())
                .createDummyInstance(mapper.getDeserializationConfig());
    }

    private static Module module(Consumer<Module.SetupContext> setUp) {
        return new SimpleModule() {
            @Override
            public void setupModule(SetupContext context) {
                setUp.accept(context);
            }
        };
    }
}
