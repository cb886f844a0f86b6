/**
 * Emissions that commit and roll back with the application's own transaction. Start at {@link dev.bowline.outbox.Outbox}.
 *
 * <pre>
 * emit ──► a row that waits ──► a row with a position ──► the log ──► deleted
 *      the caller's        the relay's transaction,   a feed      the relay's
 *      transaction         under the counter's lock               transaction
 * </pre>
 *
 * <p>Ids are given at the insert, so a row can commit after one with a higher id has been sent. Positions are given only to rows
 * that have committed, so they rise as a feed's must.
 */
@NullMarked
package dev.bowline.outbox;

import org.jspecify.annotations.NullMarked;
