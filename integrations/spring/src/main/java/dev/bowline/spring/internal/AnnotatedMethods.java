package dev.bowline.spring.internal;

import static dev.bowline.spring.internal.BeanMethod.require;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.NamedReader;
import dev.bowline.core.Fact;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.FunctionController;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.spring.BowlineFunction;
import dev.bowline.spring.BowlineListener;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.reactivestreams.Publisher;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.MethodIntrospector.MetadataLookup;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/** Finds the functions and listeners of all beans. Whatever is wrong with one is an exception that names its method. */
final class AnnotatedMethods {
    private record Found<A>(Object bean, Class<?> beanType, Method method, A annotation) {
        BeanMethod taking(Class<?>... offered) {
            return new BeanMethod(bean, beanType, method, List.of(offered));
        }

        String name() {
            return ClassUtils.getQualifiedMethodName(method, beanType);
        }
    }

    private final Machines machines;
    private final ConfigurableListableBeanFactory beans;
    private final MultiValueMap<ManagedMachine, Controller> functions = new LinkedMultiValueMap<>();
    private final MultiValueMap<ManagedMachine, NamedReader> listeners = new LinkedMultiValueMap<>();

    /** The method that has each name, such as "the function charge of the machine billing". */
    private final Map<String, String> owners = new HashMap<>();

    AnnotatedMethods(Machines machines, ConfigurableListableBeanFactory beans) {
        this.machines = machines;
        this.beans = beans;
        forEach(BowlineFunction.class, this::addFunction);
        forEach(BowlineListener.class, this::addListener);
    }

    List<Controller> functionsOf(ManagedMachine machine) {
        return functions.getOrDefault(machine, List.of());
    }

    List<NamedReader> listenersOf(ManagedMachine machine) {
        return listeners.getOrDefault(machine, List.of());
    }

    /** Whether only the bean itself can show its methods, as when a {@code @Bean} method gives an interface. Spring's own have none. */
    static boolean mayHide(BeanDefinition definition, Class<?> declaredType) {
        return (Modifier.isAbstract(declaredType.getModifiers()) || declaredType == Object.class)
                && definition instanceof AnnotatedBeanDefinition annotated
                && annotated.getFactoryMethodMetadata() != null
                && !annotated.getFactoryMethodMetadata().getDeclaringClassName().startsWith("org.springframework.");
    }

    private <A extends Annotation> void forEach(Class<A> annotationType, Consumer<Found<A>> action) {
        MetadataLookup<A> lookup = method -> AnnotatedElementUtils.findMergedAnnotation(method, annotationType);
        for (String name : beans.getBeanNamesForType(Object.class)) {
            String target = ScopedProxyUtils.getTargetBeanName(name);
            Class<?> type = AutoProxyUtils.determineTargetClass(beans, beans.containsBean(target) ? target : name);
            if (type == null || ScopedProxyUtils.isScopedTarget(name)) {
                continue;
            }
            MethodIntrospector.selectMethods(type, lookup).forEach((method, annotation) -> {
                Found<A> found = new Found<>(beans.getBean(name), ClassUtils.getUserClass(type), method, annotation);
                try {
                    action.accept(found);
                } catch (IllegalArgumentException | IllegalStateException e) {
                    throw new IllegalStateException(
                            "@" + annotationType.getSimpleName() + " on " + found.name() + ": " + e.getMessage());
                }
            });
        }
    }

    private void addFunction(Found<BowlineFunction> found) {
        BowlineFunction function = found.annotation();
        Class<?> result = found.method().getReturnType();
        require(
                CompletionStage.class.isAssignableFrom(result)
                        || !(Future.class.isAssignableFrom(result) || Publisher.class.isAssignableFrom(result)),
                "it must return its result, or a CompletionStage of that");
        BeanMethod method = found.taking(Request.class);
        Controller controller = FunctionController.of(
                        function.value(),
                        method.valueType().orElse(JsonObject.class),
                        (scope, request) -> method.call(type -> type == Request.class ? request : scope))
                .withPolicy(Policy.DEFAULT.withTimeout(span(function.timeout())).withRetries(function.retries()));
        functions.add(claim("function", function.value(), function.machine(), found), controller);
    }

    private void addListener(Found<BowlineListener> found) {
        BowlineListener listener = found.annotation();
        require(found.method().getReturnType() == void.class, "it must be void, since a fact is done when it returns");
        BeanMethod method = found.taking(Fact.class, Delivery.class);
        NamedReader reader = NamedReader.of(
                        listener.group(), delivery -> method.call(type -> argumentOf(delivery, type)))
                .types(listener.types())
                .concurrency(listener.concurrency())
                .timeout(span(listener.timeout()));
        listeners.add(
                claim("group", listener.group(), listener.machine(), found),
                listener.fromFirst() ? reader.fromFirst() : reader);
    }

    private static Object argumentOf(Delivery delivery, Class<?> type) {
        Fact fact = delivery.fact();
        if (type == Delivery.class || type == Fact.class) {
            return type == Fact.class ? fact : delivery;
        }
        boolean isAnswer = fact.data().has("bindId") && fact.data().has("result");
        return isAnswer ? fact.result(type) : fact.data().as(type);
    }

    private ManagedMachine claim(String sort, String name, String machineId, Found<?> found) {
        ManagedMachine machine = machines.get(machineId);
        String what = "the " + sort + " " + name + " of the machine " + machine.id();
        String other = owners.putIfAbsent(what, found.name());
        require(other == null, what + " is already on " + other);
        return machine;
    }

    /** A bare number would be taken for milliseconds. */
    private static Duration span(String text) {
        require(!text.matches("\\d+"), "its timeout needs a unit, as in 30s");
        return DurationStyle.detectAndParse(text);
    }
}
