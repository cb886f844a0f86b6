/** What Jazzer calls: a target for each reader and codec, with seeds from the project's own files. */
@NullMarked
package dev.bowline.fuzz;

import org.jspecify.annotations.NullMarked;
