package com.example.billing;

import java.math.BigDecimal;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Stands in for a payment provider, and moves no money. It declines the customer "broke", and never replies about "silent". */
@Component
class Bank {
    private static final Logger LOG = LoggerFactory.getLogger(Bank.class);

    /** Gives the payment's reference. A repeat of the idempotency key gives the same one, and charges nothing more. */
    String charge(String idempotencyKey, String customer, BigDecimal amount) throws TimeoutException {
        LOG.info("Charging {} {}", customer, amount);
        return switch (customer) {
            case "broke" -> throw new IllegalStateException("the card was declined");
            case "silent" -> throw new TimeoutException("the bank did not reply");
            default -> "payment-" + idempotencyKey;
        };
    }
}
