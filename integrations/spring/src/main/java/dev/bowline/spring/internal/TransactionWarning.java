package dev.bowline.spring.internal;

import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Warns, once, of an emission inside a Spring transaction that may write. */
final class TransactionWarning {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionWarning.class);

    private final String machineId;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    TransactionWarning(String machineId) {
        this.machineId = machineId;
    }

    void check() {
        if (Jar.TRANSACTIONS.isPresent()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
                && !hasWarned.getAndSet(true)) {
            LOG.warn(
                    "machine {}: Machine.emit was called inside the transaction {}, and its facts are written even if that"
                            + " rolls back. To write them only if it commits, emit through the outbox (TransactionalOutbox)",
                    machineId,
                    TransactionSynchronizationManager.getCurrentTransactionName());
        }
    }
}
