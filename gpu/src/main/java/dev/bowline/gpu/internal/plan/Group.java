package dev.bowline.gpu.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.cell.ProgramBuilder;
import dev.bowline.gpu.internal.graph.Ref;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Pieces on cells of one size that are being gathered into one pass, for as long as it has room. */
final class Group {
    /** With its numbers and sizes, these fill the arguments that a kernel may have. */
    private static final int ARRAYS_MAX = 16;

    private static final int INSTRUCTIONS_MAX = 500;

    /** Each takes registers and local memory, and widens the halo, whose work is done twice. */
    private static final int STENCILS_MAX = 20;

    /** How often each value is read in all. */
    private final Map<Ref, Integer> readers;

    private final List<Piece> pieces = new ArrayList<>();
    private final Set<Ref> loaded = new LinkedHashSet<>();
    private final Set<Ref> made = new HashSet<>();

    /** The values made here that have readers elsewhere, and how many. */
    private final Map<Ref, Integer> wanted = new LinkedHashMap<>();

    private final Set<Number> numbers = new HashSet<>();
    private int instructions;
    private int stencils;
    private boolean wraps;

    Group(Map<Ref, Integer> readers) {
        this.readers = readers;
    }

    boolean makesAnyOf(List<Ref> values) {
        return !Collections.disjoint(made, values);
    }

    /** Adds a piece if there is room, as there always is for the first. */
    boolean add(Piece piece) {
        Program program = piece.program();
        Set<Number> newNumbers = new HashSet<>(program.arguments());
        newNumbers.removeAll(numbers);
        long arrays = loaded.size()
                + wanted.size()
                + piece.writes().size()
                + piece.reads().stream()
                        .filter(read -> !made.contains(read) && !loaded.contains(read))
                        .count();
        boolean fits = arrays <= ARRAYS_MAX
                && numbers.size() + newNumbers.size() <= Program.NUMBERS_MAX
                && instructions + program.code().size() <= INSTRUCTIONS_MAX
                && stencils + program.stencils() <= STENCILS_MAX
                && (stencils == 0 || program.stencils() == 0 || wraps == program.wraps())
                && !makesAnyOf(
                        program.shiftedInputs().stream().map(piece.reads()::get).toList());
        if (!fits && !pieces.isEmpty()) {
            return false;
        }
        pieces.add(piece);
        for (Ref read : piece.reads()) {
            if (made.contains(read)) {
                wanted.computeIfPresent(read, (value, left) -> left > 1 ? left - 1 : null);
            } else {
                loaded.add(read);
            }
        }
        made.addAll(piece.writes());
        piece.writes().stream().filter(readers::containsKey).forEach(write -> wanted.put(write, readers.get(write)));
        numbers.addAll(newNumbers);
        instructions += program.code().size();
        stencils += program.stencils();
        wraps |= program.wraps();
        return true;
    }

    Unit.Pass pass() {
        if (pieces.size() == 1) {
            return pieces.get(0).alone();
        }
        ProgramBuilder program = new ProgramBuilder();
        List<Ref> reads = List.copyOf(loaded);
        Map<Ref, Expr> values = new HashMap<>();
        Map<Ref, Shape> shapes = new HashMap<>();
        for (Piece piece : pieces) {
            List<Expr> outputs = program.inline(
                    piece.program(),
                    (port, dtype) -> values.computeIfAbsent(
                            piece.reads().get(port), read -> program.input(reads.indexOf(read), dtype)));
            for (int port = 0; port < outputs.size(); port++) {
                values.put(piece.writes().get(port), outputs.get(port));
                shapes.put(piece.writes().get(port), piece.shape(port));
            }
        }
        List<Ref> writes = List.copyOf(wanted.keySet());
        return new Unit.Pass(
                pieces.stream().map(Piece::task).distinct().toList(),
                program.build(writes.stream()
                        .map(write -> requireNonNull(values.get(write)))
                        .toList()),
                reads,
                writes,
                writes.stream().map(write -> requireNonNull(shapes.get(write))).toList(),
                true);
    }
}
