package dev.bowline.spring.internal;

import com.typesafe.config.Config;
import dev.bowline.actors.Machine;
import dev.bowline.spring.BowlineProperties.MachineProperties;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One entry of {@code bowline.machines}, and its bean. The bean depends on no other, and passes each call to the machine that was
 * started last. So a bean may both hold it and serve it functions, and may keep it through a restart.
 */
public final class ManagedMachine {
    static final Set<String> WRITES =
            Set.of("emit", "emitAndAwait", "ingress", "respond", "cancel", "retry", "dismiss", "forget", "intervene");

    private final String id;
    private final MachineProperties properties;
    private final Config settings;
    private final Object startLock;
    private final Machine bean;
    private volatile @Nullable Machine current;

    ManagedMachine(String id, MachineProperties properties, Config settings, Object startLock) {
        this.id = id;
        this.properties = properties;
        this.settings = settings;
        this.startLock = startLock;
        this.bean = (Machine)
                Proxy.newProxyInstance(Machine.class.getClassLoader(), new Class<?>[] {Machine.class}, this::invoke);
    }

    public String id() {
        return id;
    }

    public MachineProperties properties() {
        return properties;
    }

    /** Its settings from the root, with all defaults. */
    public Config settings() {
        return settings;
    }

    /** The bean. */
    public Machine machine() {
        return bean;
    }

    /** The full name of one of its properties. */
    String property(String name) {
        return MachineSettings.MACHINES + "." + id + "." + name;
    }

    /** Points the bean at a new machine. A function that calls the bean before {@code launch} has returned waits for that. */
    public Machine start(Supplier<Machine> launch) {
        synchronized (startLock) {
            current = null;
            Machine started = launch.get();
            current = started;
            return started;
        }
    }

    /** The machine that was started last, which may have ended. */
    Optional<Machine> current() {
        return Optional.ofNullable(current);
    }

    private @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "id" -> id;
            case "toString" -> "Machine[" + id + "]";
            case "hashCode" -> System.identityHashCode(proxy);
            case "equals" -> proxy == arguments[0];
            default -> {
                if (WRITES.contains(method.getName())) {
                    requireNoTransaction(method.getName());
                }
                yield forward(method, arguments);
            }
        };
    }

    /** Synchronization has ended by the time that a {@code @TransactionalEventListener} runs, but not yet in {@code afterCommit}. */
    private void requireNoTransaction(String write) {
        if (Jar.TRANSACTIONS.isPresent()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalStateException("the machine " + id + " refuses " + write
                    + " inside a transaction, since a rollback would not undo it. "
                    + (write.equals("emit") ? "Emit through TransactionalOutbox, or call it" : "Call it")
                    + " once the transaction has ended: from a @TransactionalEventListener, or from a"
                    + " TransactionSynchronization's afterCompletion and not its afterCommit");
        }
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(current().orElseGet(this::afterStart), arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private Machine afterStart() {
        synchronized (startLock) {
            return current()
                    .orElseThrow(() -> new IllegalStateException("the machine " + id
                            + " starts only after all beans are made; call it later, as from an ApplicationRunner"));
        }
    }
}
