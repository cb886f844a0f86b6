package dev.bowline.gpu;

import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.plan.TickState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job gave. Immutable. */
public final class Result {
    private final Map<Field, Value> values;
    private final @Nullable TickState state;
    private final Report report;

    Result(Map<Field, Value> values, @Nullable TickState state, Report report) {
        this.values = values;
        this.state = state;
        this.report = report;
    }

    /** The value of one of the job's sinks, as the type that it is assigned to: {@code Grid z = result.get(field)}. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // A field's kind is known only when it is built.
    public <V extends Value> V get(Field sink) {
        Value value = values.get(sink);
        if (value == null) {
            throw new GraphException(sink + " is not among the job's sinks, " + values.keySet());
        }
        return (V) value;
    }

    /** Every sink's value, in the job's order. */
    public Map<Field, Value> values() {
        return values;
    }

    /** A copy of the state after the last tick. Only a job that was started {@linkplain Job#from from} one has it. */
    public State state() {
        if (state == null) {
            throw new IllegalStateException("the job kept no state; start it with from(new State())");
        }
        return new State(state);
    }

    /** The heap that its values and its state take. */
    long bytes() {
        Stream<Tensor> held = state == null
                ? Stream.empty()
                : state.histories().values().stream().flatMap(List::stream);
        return values.values().stream().mapToLong(Value::bytes).sum()
                + held.mapToLong(Tensor::bytes).sum();
    }

    public Report report() {
        return report;
    }
}
