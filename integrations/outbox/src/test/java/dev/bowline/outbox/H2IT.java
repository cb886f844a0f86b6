package dev.bowline.outbox;

import java.util.UUID;

class H2IT extends WithSeveralWriters {
    @Override
    String newDatabase() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
    }
}
