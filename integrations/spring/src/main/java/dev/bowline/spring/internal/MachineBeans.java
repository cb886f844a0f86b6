package dev.bowline.spring.internal;

import dev.bowline.actors.Machine;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Defines a bean for each machine. Its id is its qualifier, and also its alias unless another bean has that name. */
public final class MachineBeans implements ImportBeanDefinitionRegistrar {
    private final Environment environment;

    MachineBeans(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        for (String id : idsIn(environment)) {
            String name = define(registry, Machine.class, "bowlineMachines", id);
            if (!registry.isBeanNameInUse(id)) {
                registry.registerAlias(name, id);
            }
        }
    }

    public static Iterable<String> idsIn(Environment environment) {
        return new PropertyTree(environment)
                .childrenOf(MachineSettings.MACHINES)
                .keySet();
    }

    /** Defines what the factory bean's method {@code bean(id)} gives, and returns its name. */
    public static String define(BeanDefinitionRegistry registry, Class<?> type, String factoryBean, String id) {
        RootBeanDefinition definition = new RootBeanDefinition();
        definition.setTargetType(type);
        definition.setFactoryBeanName(factoryBean);
        definition.setUniqueFactoryMethodName("bean");
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, id);
        definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, id));
        // The lifecycle stops it.
        definition.setDestroyMethodName("");
        String name = factoryBean + "." + id;
        registry.registerBeanDefinition(name, definition);
        return name;
    }
}
