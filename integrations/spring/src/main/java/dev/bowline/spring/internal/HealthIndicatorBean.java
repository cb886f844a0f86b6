package dev.bowline.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/** Defines the health indicator, if Actuator is there. Boot 4 moved its types and kept their methods, so it calls them by name. */
final class HealthIndicatorBean implements ImportBeanDefinitionRegistrar, InvocationHandler {
    private final Environment environment;
    private final BeanFactory beans;
    private final ClassLoader loader;

    HealthIndicatorBean(Environment environment, BeanFactory beans, ClassLoader loader) {
        this.environment = environment;
        this.beans = beans;
        this.loader = loader;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        boolean byDefault = environment.getProperty("management.health.defaults.enabled", Boolean.class, true);
        if (environment.getProperty("management.health.bowline.enabled", Boolean.class, byDefault)) {
            Stream.of("health.contributor", "actuate.health")
                    .map(where -> "org.springframework.boot." + where + ".HealthIndicator")
                    .filter(name -> ClassUtils.isPresent(name, loader))
                    .findFirst()
                    .ifPresent(name -> registry.registerBeanDefinition(
                            "bowlineHealthIndicator", definitionOf(ClassUtils.resolveClassName(name, loader))));
        }
    }

    private <T> RootBeanDefinition definitionOf(Class<T> indicator) {
        return new RootBeanDefinition(
                indicator, () -> indicator.cast(Proxy.newProxyInstance(loader, new Class<?>[] {indicator}, this)));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        } else if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this, arguments);
        }
        MachineHealth health = MachineHealth.of(
                beans.getBean(Machines.class),
                beans.getBeanProvider(Companion.class).stream(),
                beans.getBeanProvider(MeterRegistry.class).getIfUnique(() -> Metrics.globalRegistry));
        Object builder =
                method.getReturnType().getMethod("status", String.class).invoke(null, health.status());
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, health.details());
        return builder.getClass().getMethod("build").invoke(builder);
    }
}
