package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.join;
import static dev.bowline.spring.Shop.order;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Request;
import dev.bowline.spring.Shop.Charged;
import dev.bowline.spring.Shop.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** Functions and listeners in a running application. */
@ExtendWith(OutputCaptureExtension.class)
class MethodsIT {
    @TempDir
    Path data;

    interface Charging<T> {
        Charged charge(T order, Request request) throws IOException;
    }

    @Component("shop")
    static class Books implements Charging<Order> {
        private final JdbcTemplate jdbc;
        private final Machine machine;

        Books(JdbcTemplate jdbc, Machine machine) {
            this.jdbc = jdbc;
            this.machine = machine;
        }

        @Override
        @BowlineFunction(value = "charge", retries = 1)
        @Transactional(rollbackFor = IOException.class)
        public Charged charge(Order order, Request request) throws IOException {
            jdbc.update("insert into charges values (?)", request.key() + " at try " + request.attempt());
            machine.state(request.key()).toCompletableFuture().join();
            if (order.eur() > 100) {
                throw new IOException("declined at try " + request.attempt());
            }
            return new Charged("paid " + order.eur());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFunctionRunsInItsTransaction(boolean cglib) throws IOException {
        Path schema = Files.writeString(data.resolve("schema.sql"), "create table charges (what text)");
        try (var context = Shop.application(data, Books.class)
                .properties(
                        "spring.aop.proxy-target-class=" + cglib,
                        "spring.main.lazy-initialization=" + cglib,
                        "spring.sql.init.schema-locations=" + schema.toUri(),
                        PREFIX + "settings.controllers.charge.backoff=1ms")
                .run()) {
            Machine machine = context.getBean(Machine.class);

            assertThat(AopUtils.isCglibProxy(context.getBean("shop"))).isEqualTo(cglib);
            assertThat(order(machine, "small", 5).result(Charged.class)).isEqualTo(new Charged("paid 5"));
            assertThat(order(machine, "large", 500).data().toString())
                    .contains("declined at try 2")
                    .doesNotContain("InvocationTarget");
            assertThat(context.getBean(JdbcTemplate.class).queryForList("select what from charges", String.class))
                    .containsExactly("small at try 1");
        }
    }

    static class Approvals extends Shop.Till {
        @Autowired
        Machine machine;

        @TransactionalEventListener
        void committed(Emission fact) {
            machine.emit(fact).toCompletableFuture().join();
        }
    }

    @Test
    void aWriteThatARollbackWouldNotUndoIsRefusedInATransaction() {
        try (var context = Shop.application(data, Approvals.class).run()) {
            Machine machine = context.getBean(Machine.class);
            new TransactionTemplate(context.getBean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
                assertThatThrownBy(() -> machine.emit(Emission.fact("within", "order.placed", new Order(1))))
                        .hasMessageContaining("Emit through TransactionalOutbox");
                assertThatThrownBy(() -> machine.cancel("within"))
                        .hasMessageContaining("refuses cancel inside a transaction");
                context.publishEvent(Emission.fact("after", "order.placed", new Order(1)));
            });

            assertThat(Shop.join(machine.history(0)
                            .filter(tuple -> tuple.isFact("order.placed"))
                            .runWith(Sink.seq(), machine.system())))
                    .map(Tuple::key)
                    .containsExactly("after");
        }
    }

    static class Mailer {
        static final BlockingQueue<List<Object>> HEARD = new LinkedBlockingQueue<>();

        @BowlineListener(types = "order.placed", group = "orders", fromFirst = true)
        void placed(Delivery delivery, Order order) {
            HEARD.add(List.of(delivery.key(), order));
        }

        @BowlineListener(types = "order.charged", group = "receipts")
        void charged(Charged charged, Fact fact) {
            HEARD.add(List.of(fact.type(), charged));
        }
    }

    @Test
    void aListenerGetsTheDataOrTheResultAndKeepsItsPlace(CapturedOutput output) throws InterruptedException {
        try (var context = Shop.application(data, Shop.Till.class).run()) {
            order(context.getBean(Machine.class), "before", 1);
        }
        try (var context = Shop.application(data, Shop.Till.class, Mailer.class).run()) {
            Machine machine = context.getBean(Machine.class);
            assertThat(Mailer.HEARD.poll(60, SECONDS)).containsExactly("before", new Order(1));

            order(machine, "after", 2);

            assertThat(List.of(Mailer.HEARD.poll(60, SECONDS), Mailer.HEARD.poll(60, SECONDS)))
                    .containsExactlyInAnyOrder(
                            List.of("after", new Order(2)), List.of("order.charged", new Charged("paid 2")));
            assertThat(join(machine.bookmarks())).containsKeys("bowline:reader/orders", "bowline:reader/receipts");
            assertThat(output.getAll()).doesNotContain("through the outbox");
        }
    }

    static class BehindAnInterface {
        @Bean
        AutoCloseable till() {
            class Closing extends Shop.Till implements AutoCloseable {
                @Override
                public void close() {}
            }
            return new Closing();
        }
    }

    @Test
    void lazyInitializationHidesNoMethodBehindAnInterface() {
        try (var context = Shop.application(data, BehindAnInterface.class)
                .properties("spring.main.lazy-initialization=true")
                .run()) {
            assertThat(order(context.getBean(Machine.class), "k", 5).result(Charged.class))
                    .isEqualTo(new Charged("paid 5"));
        }
    }
}
