package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.Report;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.plan.TickState;
import java.util.List;

/** What a run gave: a value for each sink, in order, and the state after it, if that was asked for. */
public record RunOutcome(List<Tensor> sinks, TickState state, Report report) {}
