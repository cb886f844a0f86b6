/** Reads what earlier releases stored, and brings it to today's formats. No other package knows an old format. */
@NullMarked
package dev.bowline.persistence.internal.migration;

import org.jspecify.annotations.NullMarked;
