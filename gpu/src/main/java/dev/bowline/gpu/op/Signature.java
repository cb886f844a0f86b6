package dev.bowline.gpu.op;

import dev.bowline.gpu.Kind;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An op's name, ports and parameters. Immutable: each of the adding methods returns a longer copy. */
public final class Signature {
    private static final Pattern NAME = Pattern.compile("[A-Za-z]\\w*");

    private final String name;
    private final String description;
    private final List<Port> inputs;
    private final List<Port> outputs;
    private final List<Param> params;

    private Signature(String name, String description, List<Port> inputs, List<Port> outputs, List<Param> params) {
        this.name = name;
        this.description = description;
        this.inputs = inputs;
        this.outputs = outputs;
        this.params = params;
        requireNames(List.of(name));
        requireNames(inputNames());
        requireNames(outputNames());
        requireNames(paramNames());
    }

    /** Starts a signature. The description's first sentence should stand alone, as lists show only that. */
    public static Signature of(String name, String description) {
        return new Signature(name, description, List.of(), List.of(), List.of());
    }

    public Signature input(String port, Kind... kinds) {
        return new Signature(name, description, plus(inputs, new Port(port, List.of(kinds), false)), outputs, params);
    }

    /** An input that may be left unwired; see {@link Call#has}. */
    public Signature optionalInput(String port, Kind... kinds) {
        return new Signature(name, description, plus(inputs, new Port(port, List.of(kinds), true)), outputs, params);
    }

    public Signature output(String port, Kind... kinds) {
        return new Signature(name, description, inputs, plus(outputs, new Port(port, List.of(kinds), false)), params);
    }

    public Signature param(Param param) {
        return new Signature(name, description, inputs, outputs, plus(params, param));
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public List<Port> inputs() {
        return inputs;
    }

    public List<Port> outputs() {
        return outputs;
    }

    public List<Param> params() {
        return params;
    }

    public List<String> inputNames() {
        return inputs.stream().map(Port::name).toList();
    }

    public List<String> outputNames() {
        return outputs.stream().map(Port::name).toList();
    }

    public List<String> paramNames() {
        return params.stream().map(Param::name).toList();
    }

    private static <T> List<T> plus(List<T> list, T item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }

    private static void requireNames(List<String> names) {
        if (Set.copyOf(names).size() < names.size() || !names.stream().allMatch(NAME.asMatchPredicate())) {
            throw new IllegalArgumentException("names must differ, and hold only letters and digits: " + names);
        }
    }
}
