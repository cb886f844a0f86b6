/** Machines in PostgreSQL. It is chosen by settings or a DataSource, and has no API. */
@NullMarked
package dev.bowline.postgres.internal;

import org.jspecify.annotations.NullMarked;
