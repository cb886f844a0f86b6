/** Machines in PostgreSQL, written through pekko-persistence-jdbc. It is chosen by settings, and has no API. */
@NullMarked
package dev.bowline.postgres.internal;

import org.jspecify.annotations.NullMarked;
