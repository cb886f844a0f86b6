package dev.bowline.spring.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** An annotated method, checked so that it can be called through its bean's proxy. */
final class BeanMethod {
    private final Object bean;
    private final Method invocable;
    private final List<Class<?>> offered;
    private final List<Class<?>> parameters;

    /** It may take one of each of the {@code offered} types, and one value of any other, in any order. */
    BeanMethod(Object bean, Class<?> beanType, Method method, List<Class<?>> offered) {
        int modifiers = method.getModifiers();
        require(
                !Modifier.isPrivate(modifiers) && !Modifier.isStatic(modifiers),
                "a proxy misses a private or static method");
        require(!Modifier.isFinal(modifiers) || !AopUtils.isCglibProxy(bean), "its bean's proxy misses a final method");
        require(
                Stream.of(method, beanType).noneMatch(where -> AnnotatedElementUtils.hasAnnotation(where, Async.class)),
                "with @Async it would count as done before it has run");
        this.bean = bean;
        this.invocable = exposed(bean, beanType, method);
        this.offered = offered;
        this.parameters = IntStream.range(0, method.getParameterCount())
                .<Class<?>>mapToObj(index -> classOf(ResolvableType.forMethodParameter(method, index, beanType)))
                .toList();
        require(
                values().count() <= 1
                        && offered.stream().allMatch(type -> Collections.frequency(parameters, type) <= 1),
                "it may take one value and one each of "
                        + offered.stream().map(Class::getSimpleName).toList());
        ReflectionUtils.makeAccessible(invocable);
    }

    /** Spring's own search misses the method of a generic interface, whose parameters are erased to other types. */
    private static Method exposed(Object bean, Class<?> beanType, Method method) {
        return Stream.of(bean.getClass().getInterfaces())
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(declared ->
                        AopUtils.getMostSpecificMethod(declared, beanType).equals(method))
                .findFirst()
                .orElseGet(() -> AopUtils.selectInvocableMethod(method, bean.getClass()));
    }

    /** Values are read by their class, which is right for a generic type only if its arguments ask for nothing. */
    private static Class<?> classOf(ResolvableType type) {
        ResolvableType element = type.isArray() ? type.getComponentType() : type;
        ResolvableType[] arguments = element.getGenerics();
        boolean isMap = Map.class.isAssignableFrom(element.toClass());
        require(
                element.resolve() != null
                        && IntStream.range(0, arguments.length)
                                .allMatch(index -> arguments[index].toClass() == Object.class
                                        || (isMap && index == 0 && arguments[index].toClass() == String.class)),
                "the generic type " + type + " cannot be read; make it a field of a record");
        return type.toClass();
    }

    /** The type of the one parameter that is not among those offered. */
    Optional<Class<?>> valueType() {
        return values().findFirst();
    }

    private Stream<Class<?>> values() {
        return parameters.stream().filter(type -> !offered.contains(type));
    }

    /** Calls it with an argument for each parameter's type, and throws what it throws. */
    @Nullable
    Object call(Function<Class<?>, Object> argumentFor) throws Exception {
        try {
            return invocable.invoke(bean, parameters.stream().map(argumentFor).toArray());
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
            throw e;
        }
    }

    static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
