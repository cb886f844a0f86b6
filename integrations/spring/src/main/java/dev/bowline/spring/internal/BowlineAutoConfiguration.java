package dev.bowline.spring.internal;

import dev.bowline.spring.BowlineProperties;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The starter's beans. It names only classes that Boot 3.5 and 4 keep in the same package. */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
@EnableConfigurationProperties(BowlineProperties.class)
@Import({MachineBeans.class, HealthIndicatorBean.class})
public final class BowlineAutoConfiguration {
    @Bean
    Machines bowlineMachines(BowlineProperties properties, Environment environment) {
        return new Machines(properties, new PropertyTree(environment));
    }

    @Bean
    Builders bowlineBuilders(Machines machines, ConfigurableListableBeanFactory beans) {
        return new Builders(machines, beans);
    }

    @Bean
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    MachineLifecycle bowlineLifecycle(
            Machines machines, Builders builders, ObjectProvider<Companion> companions, BowlineProperties properties) {
        return new LiveMachines(machines, builders, companions, properties.storageTimeout());
    }

    @Bean
    @ConditionalOnMissingBean(ApplicationAvailability.class)
    MachineAvailability applicationAvailability(Machines machines) {
        return new MachineAvailability(machines);
    }

    @Bean
    Companion bowlineCloseWithMachine(Machines machines, ConfigurableApplicationContext context) {
        return new CloseWithMachine(machines, context);
    }

    @Bean
    static LazyInitializationExcludeFilter bowlineEagerBeans() {
        return (name, definition, type) -> AnnotatedMethods.mayHide(definition, type);
    }

    @Bean
    @ConditionalOnClass(name = "dev.bowline.kafka.KafkaBridge")
    Companion bowlineKafkaInputs(Machines machines, ObjectProvider<MeterRegistry> meters) {
        return new KafkaInputs(machines, meters);
    }

    @Bean
    @ConditionalOnProperty("bowline.studio.port")
    StudioServer bowlineStudio(Machines machines, BowlineProperties properties) {
        Jar.SERVER.require("bowline.studio.port");
        return new StudioServer(machines, properties.studio());
    }
}
