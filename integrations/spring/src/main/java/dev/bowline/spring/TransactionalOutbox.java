package dev.bowline.spring;

import dev.bowline.core.Emission;
import dev.bowline.outbox.Outbox;
import java.util.List;

/**
 * Emits in Spring's current transaction: the facts reach the log exactly once if that commits, and never if it rolls back. Each
 * machine has one as a bean, once {@code bowline-outbox} and {@code spring-jdbc} are on the class path.
 */
public interface TransactionalOutbox {
    /** As {@link #emit(List)}. */
    default void emit(Emission... facts) {
        emit(List.of(facts));
    }

    /**
     * Makes one submission of these, once the transaction has committed.
     *
     * @throws IllegalArgumentException if the machine would refuse them
     * @throws org.springframework.transaction.IllegalTransactionStateException if there is no transaction, it is read-only, or it is
     *     on another {@code DataSource} than the outbox
     */
    void emit(List<Emission> facts);

    /** The outbox that runs now, for its {@code flush}, {@code status}, {@code refused} and {@code retry}. Do not keep or close it. */
    Outbox current();
}
