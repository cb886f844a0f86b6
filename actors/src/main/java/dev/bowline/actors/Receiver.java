package dev.bowline.actors;

import java.util.List;
import java.util.Optional;

/**
 * Takes one log's facts for {@link NamedReader#inBatches}. One thread at a time calls it, and it may block. After any throw it is
 * closed, and another is opened.
 */
@FunctionalInterface
@SuppressWarnings("try")
public interface Receiver extends AutoCloseable {
    /**
     * Takes all of the batch, or throws. The batch is in log order, and never empty.
     *
     * @param position short text that stands for the place just after this batch
     */
    void take(List<Delivery> batch, String position) throws Exception;

    /** The last position that it stored, if it stores each atomically with its batch. It then gets each fact exactly once. */
    default Optional<String> position() throws Exception {
        return Optional.empty();
    }

    @Override
    default void close() throws Exception {}
}
