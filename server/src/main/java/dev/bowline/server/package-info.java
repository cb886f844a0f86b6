/**
 * The HTTP server of {@code bowline serve}. {@code Studio} binds it; each request passes {@code Access}, is matched to
 * an {@code Endpoint}, has its body read within limits, and is answered by one of the {@code *Api} classes. ServedMachines are
 * reached only through {@link dev.bowline.actors.Machine}.
 */
@NullMarked
package dev.bowline.server;

import org.jspecify.annotations.NullMarked;
