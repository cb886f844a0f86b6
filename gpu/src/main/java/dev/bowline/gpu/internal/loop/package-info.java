/** Runs a program of cells on the CPU, as generated loops over rows that stay in a core's cache. */
@NullMarked
package dev.bowline.gpu.internal.loop;

import org.jspecify.annotations.NullMarked;
