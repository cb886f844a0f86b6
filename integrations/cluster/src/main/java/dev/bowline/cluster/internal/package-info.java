/**
 * Machines as sharded entities. It is chosen by settings, and has no API of its own.
 *
 * <p>Pekko delivers a message at most once, so every call is sent until it is answered, and submissions carry ids. Logs
 * are read from the database, never through the cluster.
 */
@NullMarked
package dev.bowline.cluster.internal;

import org.jspecify.annotations.NullMarked;
