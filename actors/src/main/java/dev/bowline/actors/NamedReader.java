package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber whose position is kept in the journal under its name. It gets each durable fact at least once, and in order for
 * each key; no trim removes one that it has yet to get. Immutable.
 *
 * <pre>{@code
 * builder.reader(NamedReader.of("mailer", delivery -> mail(delivery.fact())).types("order.shipped").concurrency(8));
 * }</pre>
 */
public final class NamedReader {
    private static final int CONCURRENCY_MAX = 256;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    /** It may block. If it throws, it gets the same fact again later, and nothing else on that key meanwhile. */
    @FunctionalInterface
    public interface Handler {
        void handle(Delivery delivery) throws Exception;
    }

    /** Opens the receiver for one log: the machine's only one, or a partition's. It may block. */
    @FunctionalInterface
    public interface Opener {
        Receiver open(String logId) throws Exception;
    }

    private final String name;

    // It has one of these two.
    final @Nullable Handler handler;
    final @Nullable Opener opener;

    /** Empty for all that are not reserved. */
    final Set<String> types;

    final int concurrency;
    final Duration timeout;
    final boolean fromFirst;

    private NamedReader(
            String name,
            @Nullable Handler handler,
            @Nullable Opener opener,
            Set<String> types,
            int concurrency,
            Duration timeout,
            boolean fromFirst) {
        this.name = name;
        this.handler = handler;
        this.opener = opener;
        this.types = types;
        this.concurrency = concurrency;
        this.timeout = timeout;
        this.fromFirst = fromFirst;
        require(name.matches("\\p{Graph}{1,200}"), "its name must be 1 to 200 ASCII characters, with no space");
    }

    /** One that gets a fact at a time. A key on which the handler fails holds up no other. */
    public static NamedReader of(String name, Handler handler) {
        return new NamedReader(name, requireNonNull(handler, "handler"), null, Set.of(), 1, TIMEOUT, false);
    }

    /** One that gets batches in log order, each until it has taken all of it. */
    public static NamedReader inBatches(String name, Opener opener) {
        return new NamedReader(name, null, requireNonNull(opener, "opener"), Set.of(), 1, TIMEOUT, false);
    }

    /** Only facts of these types, which may be reserved ones. Otherwise it gets all but the reserved. */
    public NamedReader types(String... factTypes) {
        Set<String> chosen = Set.copyOf(List.of(factTypes));
        require(!chosen.isEmpty() && chosen.stream().noneMatch(String::isBlank), "give one type or more, none blank");
        return new NamedReader(name, handler, opener, chosen, concurrency, timeout, fromFirst);
    }

    /** How many keys of one log the handler is called for at once; 1 unless this says otherwise. */
    public NamedReader concurrency(int keys) {
        require(keys >= 1 && keys <= CONCURRENCY_MAX, "its concurrency must be from 1 to " + CONCURRENCY_MAX);
        require(keys == 1 || handler != null, "batches come one at a time, so it has no concurrency");
        return new NamedReader(name, handler, opener, types, keys, timeout, fromFirst);
    }

    /** A call that lasts this long is interrupted; a minute unless this says otherwise. */
    public NamedReader timeout(Duration limit) {
        require(
                limit.compareTo(Duration.ZERO) > 0 && limit.toDays() < 365,
                "its timeout must be above 0 and under a year");
        return new NamedReader(name, handler, opener, types, concurrency, limit, fromFirst);
    }

    /** If the journal does not know its name, it starts at the first offset that is kept, and not at the end. */
    public NamedReader fromFirst() {
        return new NamedReader(name, handler, opener, types, concurrency, timeout, true);
    }

    public String name() {
        return name;
    }

    boolean wants(Tuple tuple) {
        String type = tuple.kind() == Kind.FACT ? tuple.payload().text("factType") : null;
        return type != null && (types.isEmpty() ? !FactTypes.isReserved(type) : types.contains(type));
    }

    private void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException("the reader \"" + name + "\": " + rule);
        }
    }
}
