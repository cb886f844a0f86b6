/**
 * The programme compiler. {@link dev.bowline.config.Programme#load} turns YAML into the definitions that a machine
 * appends to its log, or reports everything that is wrong with it. {@link dev.bowline.config.Programme#builder} does
 * the same for a programme that is written in Java.
 *
 * <pre>
 * ProgrammeFolder ──► YamlReader ──────┬─Node──► ProgrammeCompiler ──► definitions
 * ProgrammeBuilder ─► MappingBuilder ──┘         ├ KnotCompiler ─ WindCompiler
 *                                                ├ BindCompiler ─ ServiceCompiler ─ JsonSchema, UnfoldCompiler
 *                                                └ Warnings ───── SignalParts, SignalGraph
 * </pre>
 *
 * <p>Only the first two steps know of files and YAML. The rest read a JSON tree whose positions are optional, and
 * never stop at an error: a value that is wrong is reported and then read as absent.
 */
@NullMarked
package dev.bowline.config;

import org.jspecify.annotations.NullMarked;
