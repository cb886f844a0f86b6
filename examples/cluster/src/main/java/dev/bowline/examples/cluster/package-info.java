/**
 * Trials of failover. {@code Node} is the application, and {@code Client} sends it orders. {@code Trial} runs several nodes and
 * strikes one, and {@code Audit} then checks the books.
 */
@NullMarked
package dev.bowline.examples.cluster;

import org.jspecify.annotations.NullMarked;
