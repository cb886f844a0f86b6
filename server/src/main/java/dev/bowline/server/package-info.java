/**
 * The HTTP API and the studio. {@link dev.bowline.server.Server} starts them. Inside, {@code Routes} guards each request
 * and leads it to one of the {@code *Api} classes, and {@code Handlers} reads its body within the limits.
 */
@NullMarked
package dev.bowline.server;

import org.jspecify.annotations.NullMarked;
