package dev.bowline.postgres.internal;

import dev.bowline.persistence.internal.Sql;
import java.util.function.Consumer;
import java.util.function.Function;

/** Does all work within a transaction that is under way, and so sees what that has written. For one thread. */
record OneTransaction(Sql sql) implements Sql.Pool {
    @Override
    public <T> T read(Function<Sql, T> work) {
        return work.apply(sql);
    }

    @Override
    public void write(Consumer<Sql> work) {
        work.accept(sql);
    }
}
