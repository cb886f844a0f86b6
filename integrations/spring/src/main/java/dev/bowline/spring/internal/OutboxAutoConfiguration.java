package dev.bowline.spring.internal;

import dev.bowline.outbox.Outbox;
import dev.bowline.spring.TransactionalOutbox;
import java.sql.SQLException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.jdbc.core.JdbcTemplate;

/** Defines a {@link TransactionalOutbox} for each machine, with the machine's id as its qualifier. */
@AutoConfiguration(after = BowlineAutoConfiguration.class)
@ConditionalOnClass({Outbox.class, JdbcTemplate.class})
@ConditionalOnBean(Machines.class)
@Import(OutboxAutoConfiguration.Beans.class)
public final class OutboxAutoConfiguration {
    /** It finds or creates the tables, after the application's migrations and before any machine starts. */
    @Bean
    @Lazy(false)
    @DependsOnDatabaseInitialization
    Outboxes bowlineOutboxes(Machines machines, BeanFactory beans) throws SQLException {
        return new Outboxes(machines, beans);
    }

    record Beans(Environment environment) implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
            new PropertyTree(environment).childrenOf(MachineSettings.MACHINES).forEach((id, machine) -> {
                ConfigurationPropertyName enabled = machine.append("outbox.enabled");
                if (Binder.get(environment)
                        .bind(enabled, Bindable.of(Boolean.class))
                        .orElseGet(() -> true)) {
                    MachineBeans.define(registry, TransactionalOutbox.class, "bowlineOutboxes", id);
                }
            });
        }
    }
}
