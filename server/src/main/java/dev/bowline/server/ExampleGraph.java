package dev.bowline.server;

import java.nio.file.Path;
import java.util.Optional;

/** A graph file that the composer offers to open, and the data for its input if it has just one. */
public record ExampleGraph(String name, Path file, Optional<Path> data) {}
