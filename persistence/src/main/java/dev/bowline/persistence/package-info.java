/** Journals at rest: reading, checking, copying and importing them with no running machine. Start at {@link dev.bowline.persistence.Journals}. */
@NullMarked
package dev.bowline.persistence;

import org.jspecify.annotations.NullMarked;
