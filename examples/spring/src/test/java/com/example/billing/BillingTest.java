package com.example.billing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;
import static org.springframework.http.MediaType.APPLICATION_JSON;

import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Request;
import dev.bowline.spring.test.BowlineTest;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.test.json.AbstractJsonContentAssert;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;
import org.springframework.web.context.WebApplicationContext;

/** The whole application on the kit's clock, which starts each test on 1 January 2000. Nothing here sleeps. */
@BowlineTest
@Sql(statements = {"DELETE FROM charge", "DELETE FROM subscription"})
class BillingTest {
    @MockitoBean
    Bank bank;

    @MockitoBean
    Mailer mailer;

    @Autowired
    BowlineTestKit kit;

    @Autowired
    TestMachine billing;

    private MockMvcTester http;

    @BeforeEach
    void connect(WebApplicationContext context) {
        http = MockMvcTester.from(context);
    }

    private MvcTestResult subscribe(String amount) {
        return http.put()
                .uri("/subscriptions/sub-1")
                .contentType(APPLICATION_JSON)
                .content("{\"customer\": \"c1\", \"amount\": " + amount + ", \"since\": \"2000-01-02\"}")
                .exchange();
    }

    private AbstractJsonContentAssert<?> assertThatBodyOf(String path) {
        return assertThat(http.get().uri(path)).hasStatusOk().bodyJson();
    }

    @Test
    void aSubscriptionIsChargedEachMonthUntilItIsCancelled() throws Exception {
        when(bank.charge(any(), any(), any())).thenReturn("payment-1", "payment-2");

        assertThat(subscribe("9.99")).hasStatus(202);
        assertThat(subscribe("9.99")).hasStatus(409);
        kit.advance(Duration.ofDays(20));
        billing.restart();
        kit.advance(Duration.ofDays(20));

        verify(bank, times(2)).charge(any(), eq("c1"), eq(new BigDecimal("9.99")));
        assertThatBodyOf("/subscriptions/sub-1")
                .isLenientlyEqualTo("{status: 'active', paid: 19.98, nextCharge: '2000-03-02T00:00:00Z'}");

        clearInvocations(bank);
        assertThat(http.delete().uri("/subscriptions/sub-1")).hasStatus(202);
        kit.advance(Duration.ofDays(365));
        verifyNoInteractions(bank);
    }

    @Test
    void aPlanThatTheProgrammeRefusesLeavesNoRowAndNoFact() {
        assertThat(subscribe("-1")).hasStatus(400).bodyText().contains("amount");

        assertThat(http.get().uri("/subscriptions/sub-1")).hasStatus(404);
        billing.expectNoFact("sub-1", "subscription.started");
    }

    @Test
    void aDeclinedCustomerIsRemindedThreeTimesAndThenLapses() throws Exception {
        when(bank.charge(any(), any(), any())).thenThrow(new IllegalStateException("declined"));

        subscribe("9.99");
        kit.advance(Duration.ofDays(14));

        verify(bank, times(4)).charge(any(), any(), any());
        verify(mailer, times(3)).send(eq("sub-1"), any());
        assertThatBodyOf("/subscriptions/sub-1").isLenientlyEqualTo("{status: 'lapsed', paid: 0}");
    }

    @Test
    void aChargeThatMayHaveGoneThroughIsStuckAndLeadsToNoReminder() throws Exception {
        when(bank.charge(any(), any(), any())).thenThrow(new TimeoutException("no reply"));

        subscribe("9.99");
        kit.advance(Duration.ofDays(14));

        assertThatBodyOf("/stuck").isLenientlyEqualTo("[{id: 'sub-1', since: '2000-01-02T00:00:00Z', reason: 'no reply'}]");
        verifyNoInteractions(mailer);
    }

    @Test
    void aChargeThatIsSentAgainIsBookedOnce(@Autowired Billing functions) throws Exception {
        when(bank.charge(any(), any(), any())).thenReturn("payment-1");
        subscribe("9.99");
        LocalDate day = LocalDate.parse("2000-01-02");
        Billing.Due due = new Billing.Due(new Plan("c1", new BigDecimal("9.99"), day), day);

        for (int attempt = 1; attempt <= 2; attempt++) {
            Request request = new Request(7, "sub-1", "service.request", JsonObject.EMPTY, "key-7", attempt, JsonObject.EMPTY);
            assertThat(functions.charge(due, request)).isEqualTo(new Billing.Charged("payment-1"));
        }

        verify(bank).charge(eq("key-7"), any(), any());
        assertThatBodyOf("/subscriptions/sub-1").isLenientlyEqualTo("{paid: 9.99}");
    }
}
