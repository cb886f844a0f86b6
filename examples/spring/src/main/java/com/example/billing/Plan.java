package com.example.billing;

import java.math.BigDecimal;
import java.time.LocalDate;

/** What a customer pays each month, from the day {@code since}. */
record Plan(String customer, BigDecimal amount, LocalDate since) {}
