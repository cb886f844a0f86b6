package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.membrane.Request;
import dev.bowline.spring.BowlineFunction;
import dev.bowline.spring.BowlineListener;
import dev.bowline.spring.TransactionalOutbox;
import dev.bowline.spring.internal.Companion;
import dev.bowline.spring.test.BowlineTest;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.WebApplicationContext;

/** Its properties are those of production, and ask for jars that are not here. */
@BowlineTest(
        classes = BowlineTestIT.Application.class,
        properties = {
            "spring.sql.init.schema-locations=classpath:dev/bowline/outbox/postgresql.sql",
            "spring.sql.init.data-locations=classpath:real-outbox.sql",
            "bowline.machines.shop.programme=reminders.yaml",
            "bowline.machines.shop.data-source=dataSource",
            "bowline.machines.shop.settings.journal.keep=30d",
            "bowline.machines.shop.settings.journal.when-locked=standby"
        })
class BowlineTestIT {
    interface Carrier {
        String book(String order);

        void apologise(String order);
    }

    @RestController
    static class Orders {
        private final Machine machine;
        private final Carrier carrier;

        Orders(Machine machine, Carrier carrier) {
            this.machine = machine;
            this.carrier = carrier;
        }

        @PostMapping("/orders/{id}")
        void place(@PathVariable String id) {
            machine.emit(Emission.fact(id, "order.placed", Map.of()))
                    .toCompletableFuture()
                    .join();
        }

        @BowlineFunction("ship")
        String ship(Request request) {
            return carrier.book(request.key());
        }

        @BowlineListener(types = "order.lapsed", group = "apologies")
        void lapsed(Delivery delivery) {
            carrier.apologise(delivery.key());
        }
    }

    static class Feeder implements Companion {
        final List<String> calls = new ArrayList<>();

        @Override
        public boolean runsInTests() {
            return true;
        }

        @Override
        public void reset() {
            calls.clear();
        }

        @Override
        public void start() {
            calls.add("start");
        }

        @Override
        public void stop() {
            calls.add("stop");
        }
    }

    @SpringBootConfiguration
    @EnableAutoConfiguration
    @Import({Orders.class, Feeder.class})
    static class Application {}

    @MockitoBean
    Carrier carrier;

    @Autowired
    TestMachine shop;

    @Autowired
    BowlineTestKit kit;

    @Autowired
    WebApplicationContext context;

    private void place(String id) throws Exception {
        MockMvcBuilders.webAppContextSetup(context)
                .build()
                .perform(post("/orders/" + id))
                .andExpect(status().isOk());
    }

    @RepeatedTest(2)
    void eachTestHasAnEmptyLogAndANewClock() throws Exception {
        assertThat(kit.clock().now()).isEqualTo(Instant.parse("2000-01-01T00:00:00Z"));
        assertThat(shop.log()).noneMatch(tuple -> "17".equals(tuple.key()));

        place("17");
        kit.advance(Duration.ofMinutes(30));

        shop.expectFact("17", "order.lapsed");
        verify(carrier).apologise("17");
        verifyNoMoreInteractions(carrier);
    }

    @RepeatedTest(2)
    void theOutboxLeavesTheRealMachinesRowsAndCounterAlone(
            @Autowired TransactionalOutbox outbox,
            @Autowired TransactionTemplate transaction,
            @Autowired JdbcTemplate jdbc) {
        transaction.executeWithoutResult(status -> outbox.emit(Emission.fact("18", "order.placed", Map.of())));

        shop.expectFact("18", "order.placed");
        outbox.current().flush().toCompletableFuture().join();
        assertThat(jdbc.queryForList("SELECT CONCAT_WS(' ', machine, place, body) FROM bowline_outbox", String.class))
                .containsExactly("shop 0 real");
        assertThat(jdbc.queryForList(
                        "SELECT CONCAT_WS(' ', machine, delivered) FROM bowline_outbox_counter ORDER BY machine",
                        String.class))
                .satisfiesExactly(
                        real -> assertThat(real).isEqualTo("shop 795"),
                        own -> assertThat(own).matches("test:\\S+ 2"));
    }

    @Nested
    class AfterARestart {
        @Test
        void beansHaveTheNewMachine(@Autowired Feeder feeder) throws Exception {
            when(carrier.book("17")).thenReturn("parcel 1");
            shop.emit("17", "payment.received", Map.of());

            shop.restart();
            place("17");

            assertThat(shop.expectResult("17", "order.shipped", String.class)).isEqualTo("parcel 1");
            assertThat(feeder.calls).containsExactly("start", "stop", "start");
        }
    }
}
