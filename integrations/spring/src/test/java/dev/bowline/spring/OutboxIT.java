package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.spring.Shop.Charged;
import dev.bowline.spring.Shop.Order;
import dev.bowline.spring.Shop.Till;
import jakarta.persistence.EntityManagerFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

/** The relays here do not poll, so what arrives was nudged for. */
class OutboxIT {
    private static final String[] OUTBOX = {PREFIX + "outbox.enabled=true", PREFIX + "outbox.poll=1d"};

    @TempDir
    Path data;

    private SpringApplicationBuilder application(Class<?> functions) {
        return Shop.application(data, functions).properties(OUTBOX);
    }

    private static Emission placed(String key) {
        return Emission.fact(key, "order.placed", new Order(1));
    }

    private static List<String> firstKeys(ConfigurableApplicationContext context, String type, int count) {
        Machine machine = context.getBean(Machine.class);
        return join(machine.facts(0, type).take(count).map(Tuple::key).runWith(Sink.seq(), machine.system()));
    }

    private static String health(ConfigurableApplicationContext context) {
        return Shop.get(context, "/actuator/health").body();
    }

    /** It has no entities, so that Boot 3.5 and 4 set it up alike. */
    static class Jpa extends Till {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of());
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Till.class, Jpa.class})
    void itJoinsTheCurrentTransactionOrSaysWhyItCannot(Class<?> beans) {
        try (var context = application(beans).run("--spring.datasource.hikari.auto-commit=false")) {
            TransactionalOutbox outbox = context.getBean(TransactionalOutbox.class);
            PlatformTransactionManager manager = context.getBean(PlatformTransactionManager.class);
            TransactionTemplate own = new TransactionTemplate(manager);
            TransactionTemplate inner = new TransactionTemplate(manager);
            inner.setPropagationBehaviorName("PROPAGATION_REQUIRES_NEW");
            TransactionTemplate readOnly = new TransactionTemplate(manager);
            readOnly.setReadOnly(true);
            TransactionTemplate elsewhere = new TransactionTemplate(
                    new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
            List<String> problems = new ArrayList<>();
            Runnable unfit = () -> {
                try {
                    outbox.emit(placed("unfit"));
                } catch (IllegalTransactionStateException e) {
                    problems.add(e.getMessage());
                }
            };

            unfit.run();
            readOnly.executeWithoutResult(status -> unfit.run());
            elsewhere.executeWithoutResult(status -> {
                unfit.run();
                context.getBean(JdbcTemplate.class).execute("SELECT 1");
                unfit.run();
            });
            own.executeWithoutResult(status -> {
                outbox.emit(placed("rolled back"));
                inner.executeWithoutResult(nested -> outbox.emit(placed("inner")));
                status.setRollbackOnly();
                registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCompletion(int outcome) {
                        unfit.run();
                    }
                });
            });
            own.executeWithoutResult(status -> outbox.emit(placed("committed")));

            assertThat(firstKeys(context, "order.placed", 2)).containsExactly("inner", "committed");
            assertThat(problems)
                    .satisfiesExactly(
                            none -> assertThat(none).contains("outbox of shop", "there is none"),
                            reading -> assertThat(reading).contains("read-only"),
                            other -> assertThat(other).contains(PREFIX + "outbox.data-source"),
                            bound -> assertThat(bound).contains("not on its DataSource"),
                            ended -> assertThat(ended).contains("has ended"));
        }
    }

    static class Stalling {
        @BowlineFunction("charge")
        CompletableFuture<Charged> charge() {
            return new CompletableFuture<>();
        }
    }

    static class Booking {
        private final TransactionalOutbox outbox;

        Booking(TransactionalOutbox outbox) {
            this.outbox = outbox;
        }

        @Transactional
        @BowlineFunction("charge")
        Charged charge() {
            outbox.emit(Emission.fact("books", "charge.booked", Map.of()));
            return new Charged("booked");
        }
    }

    @Test
    void aFunctionMayEmitWhileTheMachineRecoversAndHealthShowsTheRelay() {
        try (var context = Shop.application(data, Stalling.class).run("--" + PREFIX + "settings.stop-grace=0s")) {
            assertThat(context.getBeanNamesForType(TransactionalOutbox.class)).isEmpty();
            join(context.getBean(Machine.class).emit(placed("open")));
        }
        try (var context = Shop.webApplication(data, Booking.class)
                .properties(OUTBOX)
                .run("--management.endpoint.health.show-details=always")) {
            TransactionalOutbox outbox = context.getBean(TransactionalOutbox.class);
            assertThat(firstKeys(context, "charge.booked", 1)).containsExactly("books");
            join(outbox.current().flush());
            assertThat(health(context))
                    .contains("outbox of shop", "0 s behind, 0 refused")
                    .doesNotContain("DOWN");

            context.getBean(JdbcTemplate.class)
                    .update("UPDATE bowline_outbox_counter SET next_place = 1, delivered = 1");
            assertThatThrownBy(() -> join(outbox.current().flush())).hasMessageContaining("restore");
            assertThat(health(context)).contains("DOWN", "FAILED: its counter is at 1");
        }
    }

    @Test
    void aDataSourceThatIsNotThereFailsTheStart() {
        assertThatThrownBy(() -> application(Till.class).run("--" + PREFIX + "outbox.data-source=books"))
                .rootCause()
                .hasMessageContainingAll(PREFIX + "outbox.data-source", "books");
    }
}
