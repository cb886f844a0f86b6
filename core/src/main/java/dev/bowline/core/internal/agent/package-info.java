/** The rules of an agent: its definition, its conversations, and the steps of a turn. */
@NullMarked
package dev.bowline.core.internal.agent;

import org.jspecify.annotations.NullMarked;
