package dev.bowline.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.outbox.Outbox;
import dev.bowline.spring.TransactionalOutbox;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;

/** The machines' outboxes. */
final class Outboxes implements Companion {
    private final Map<String, ManagedOutbox> byId = new TreeMap<>();

    Outboxes(Machines machines, BeanFactory beans) throws SQLException {
        MeterRegistry meters = beans.getBeanProvider(MeterRegistry.class).getIfUnique(() -> Metrics.globalRegistry);
        for (ManagedMachine machine : machines.all()) {
            if (machine.properties().outbox().enabled()) {
                // The database may be a real machine's, or another test's.
                String storedAs =
                        beans.containsBean(MachineLifecycle.IN_TESTS) ? "test:" + UUID.randomUUID() : machine.id();
                byId.put(machine.id(), new ManagedOutbox(machine, storedAs, dataSourceOf(machine, beans), meters));
            }
        }
    }

    private static DataSource dataSourceOf(ManagedMachine machine, BeanFactory beans) {
        String name = machine.properties().outbox().dataSource();
        try {
            return name == null ? beans.getBean(DataSource.class) : beans.getBean(name, DataSource.class);
        } catch (NoSuchBeanDefinitionException e) {
            throw new IllegalStateException(machine.property("outbox.data-source")
                    + " must name a DataSource bean, unless outbox.enabled is false: " + e.getMessage());
        }
    }

    /** The factory method of each outbox's bean. */
    TransactionalOutbox bean(String id) {
        return requireNonNull(byId.get(id), id);
    }

    @Override
    public void start() {
        byId.values().forEach(ManagedOutbox::start);
    }

    @Override
    public void stop() {
        byId.values().forEach(outbox -> outbox.started().ifPresent(Outbox::close));
    }

    @Override
    public Map<String, String> details() {
        return each(status -> status.backlogAge().toSeconds() + " s behind, " + status.refused() + " refused");
    }

    @Override
    public Map<String, String> failures() {
        return each(status -> status.problem() == null ? null : "FAILED: " + status.problem());
    }

    private Map<String, String> each(Function<Outbox.Status, @Nullable String> text) {
        Map<String, String> texts = new TreeMap<>();
        byId.forEach((id, outbox) -> outbox.started()
                .flatMap(started -> Optional.ofNullable(text.apply(started.status())))
                .ifPresent(found -> texts.put("outbox of " + id, found)));
        return texts;
    }

    @Override
    public boolean runsInTests() {
        return true;
    }

    @Override
    public void reset() {
        byId.values().forEach(ManagedOutbox::clear);
    }
}
