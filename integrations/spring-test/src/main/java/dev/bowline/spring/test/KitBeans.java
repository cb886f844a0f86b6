package dev.bowline.spring.test;

import static dev.bowline.spring.internal.MachineLifecycle.IN_TESTS;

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
    private final Environment environment;

    KitBeans(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        registry.registerBeanDefinition("bowlineTestKit", new RootBeanDefinition(BowlineTestKit.class));
        registry.registerBeanDefinition(IN_TESTS, new RootBeanDefinition(KitMachines.class));
        MachineBeans.idsIn(environment).forEach(id -> MachineBeans.define(registry, TestMachine.class, IN_TESTS, id));
    }
}
