package dev.bowline.spring.test;

import dev.bowline.spring.internal.MachineBeans;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Defines the kit, the lifecycle that takes the place of the starter's, and each machine's {@link TestMachine}. */
final class KitBeans implements ImportBeanDefinitionRegistrar {
    private static final String LIFECYCLE = "bowlineTestMachines";

    private final Environment environment;

    KitBeans(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        registry.registerBeanDefinition("bowlineTestKit", new RootBeanDefinition(BowlineTestKit.class));
        registry.registerBeanDefinition(LIFECYCLE, new RootBeanDefinition(KitMachines.class));
        MachineBeans.idsIn(environment).forEach(id -> MachineBeans.define(registry, TestMachine.class, LIFECYCLE, id));
    }
}
