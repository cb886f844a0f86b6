package com.example.billing;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Stands in for a mail service. */
@Component
class Mailer {
    private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);

    void send(String subscription, String text) {
        LOG.info("To the holder of {}: {}", subscription, text);
    }
}
