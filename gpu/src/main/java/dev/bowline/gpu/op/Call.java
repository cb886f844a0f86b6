package dev.bowline.gpu.op;

import dev.bowline.gpu.Shape;
import java.util.List;

/** One use of an op: the shapes of its inputs, and its parameters, checked and with defaults filled in. */
public interface Call {
    /** The shape of an input. */
    Shape shape(String port);

    /** Whether an optional input is wired. */
    boolean has(String port);

    int integer(String param);

    double number(String param);

    boolean flag(String param);

    String choice(String param);

    String text(String param);

    /** A list of numbers; empty if it was not given. */
    List<Double> numbers(String param);
}
