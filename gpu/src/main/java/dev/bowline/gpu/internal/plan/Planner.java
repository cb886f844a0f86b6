package dev.bowline.gpu.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.graph.Node;
import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.graph.Structural;
import dev.bowline.gpu.internal.kernel.FiniteCheck;
import dev.bowline.gpu.internal.kernel.Launch;
import dev.bowline.gpu.internal.kernel.Operand;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a schedule into steps. A value moves between host and device only when a reader is on the other side, and then
 * once; whatever does not change with time is done in the setup, and so once in all.
 */
public final class Planner {
    private final Schedule schedule;
    private final Placement placement;
    private final List<Task> tasks;
    private final RunPhases steps = RunPhases.empty();
    private final Map<Ref, Map<Place, Register>> values = new HashMap<>();
    private final Map<String, List<Register>> queues = new LinkedHashMap<>();

    /** Registers that are written anew on each tick, and whose buffer no memory has claimed yet. */
    private final Set<Register> unclaimed = new HashSet<>();

    private int registers;
    private @Nullable Register status;

    private Planner(Schedule schedule, Placement placement) {
        this.schedule = schedule;
        this.placement = placement;
        this.tasks = schedule.without(placement.cached()::containsKey);
    }

    public static Plan plan(Schedule schedule, Placement placement) {
        return new Planner(schedule, placement).plan();
    }

    private Plan plan() {
        for (int i = 0; i < tasks.size(); i++) {
            Task task = tasks.get(i);
            if (task.node().isInput()) {
                Register value = define(task, Place.HOST).get(0);
                steps.setup()
                        .add(new Step.Bind(
                                requireNonNull(schedule.request().inputs().get(task.id())), value));
            } else if (task.node().isMemory()) {
                openMemory(task);
            } else if (placement.placeOf(task.id()) == Place.DEVICE) {
                dispatch(task, i + 1);
            } else {
                List<Register> inputs = inputsOf(task, Place.HOST);
                List<Launch> launches = placement.kernels().get(task.id());
                sectionOf(task.timeless()).add(new Step.Compute(task, launches, inputs, define(task, Place.HOST)));
            }
        }
        if (schedule.request().advances()) {
            queues.forEach(this::closeMemory);
        }
        deliver();
        keep();
        Slots slots = new Slots(steps, status);
        return new Plan(tasks, steps.map(section -> Barriers.insert(section, slots)), slots, status);
    }

    private void dispatch(Task task, int number) {
        List<Step> section = sectionOf(task.timeless());
        List<Register> inputs = inputsOf(task, Place.DEVICE);
        List<Register> outputs = define(task, Place.DEVICE);
        Map<Operand, Register> scratch = new HashMap<>();
        for (Launch launch : requireNonNull(placement.kernels().get(task.id()))) {
            section.add(dispatch(task.id(), launch, operand -> switch (operand.role()) {
                case INPUT -> inputs.get(operand.port());
                case OUTPUT -> outputs.get(operand.port());
                default -> scratch.computeIfAbsent(operand, fresh -> scratch(task.id(), fresh, section));
            }));
        }
        for (int port = 0; port < outputs.size(); port++) {
            Register output = outputs.get(port);
            if (output.bytes() == 0) {
                section.add(new Step.Zero(task.id(), output));
            } else {
                Launch check = FiniteCheck.of(task.outputs().get(port), number);
                section.add(dispatch(
                        task.id(), check, operand -> operand.role() == Operand.Role.INPUT ? output : status(task)));
            }
        }
    }

    private static Step dispatch(String node, Launch launch, Function<Operand, Register> registerOf) {
        List<Register> operands = launch.operands().stream().map(registerOf).toList();
        List<Register> reads = new ArrayList<>();
        List<Register> writes = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            (launch.written().contains(launch.operands().get(i)) ? writes : reads).add(operands.get(i));
        }
        return new Step.Dispatch(node, launch, reads, writes, operands);
    }

    private Register scratch(String node, Operand operand, List<Step> section) {
        Register register = new Register(registers++, Place.DEVICE, operand.bytes(), null);
        if (operand.role() == Operand.Role.COUNTERS) {
            section.add(new Step.Zero(node, register));
        } else if (operand.role() == Operand.Role.CONSTANT) {
            steps.setup().add(new Step.Load(node, operand.array(), register));
        }
        return register;
    }

    private Register status(Task firstUser) {
        if (status == null) {
            status = new Register(registers++, Place.DEVICE, Integer.BYTES, null);
            steps.setup().add(0, new Step.Zero(firstUser.id(), status));
        }
        return status;
    }

    /** A memory is a queue whose head is its output. Saved history fills the back, and {@code init} the rest. */
    private void openMemory(Task task) {
        Node node = task.node();
        Shape shape = task.outputs().get(0);
        Place place = placeOfMemory(task);
        List<Register> queue = new ArrayList<>(define(task, place));
        unclaimed.remove(queue.get(0));
        while (queue.size() < node.depth()) {
            queue.add(register(place, shape));
        }
        queues.put(node.id(), queue);

        int seedTicks = schedule.seedTicks(node);
        List<Tensor> history = schedule.request().start().history(node.id());
        for (int i = 0; i < history.size(); i++) {
            Register saved = register(Place.HOST, shape);
            steps.setup().add(new Step.Bind(history.get(i), saved));
            steps.setup().add(new Step.Move(node.id(), saved, queue.get(seedTicks + i), Step.Move.ALWAYS));
        }
        if (seedTicks > 0) {
            Register init = at(node.input(Structural.INIT), place, node.id());
            steps.tick().add(new Step.Move(node.id(), init, queue.get(0), seedTicks));
        }
    }

    /** On the device, unless the node that feeds it is on the CPU, or nothing else is on the device. */
    private Place placeOfMemory(Task memory) {
        if (!placement.resident()
                || placement.kernels().isEmpty()
                || !memory.isSized()
                || placement.hostMemories().contains(memory.id())) {
            return Place.HOST;
        }
        String feeder = memory.node()
                .input(schedule.request().advances() ? Structural.NEXT : Structural.INIT)
                .node();
        return schedule.task(feeder).computes() ? placement.placeOf(feeder) : Place.DEVICE;
    }

    /** A memory takes the very buffer of its {@code next}, so it needs one that is its alone, or else a copy. */
    private void closeMemory(String id, List<Register> queue) {
        Task task = schedule.task(id);
        Shape shape = task.outputs().get(0);
        Place place = queue.get(0).place();
        Register next = at(task.node().input(Structural.NEXT), place, id);
        if (!unclaimed.remove(next)) {
            Register copy = register(place, shape);
            steps.tick().add(new Step.Move(id, next, copy, Step.Move.ALWAYS));
            next = copy;
        }
        steps.turn().add(new Step.Rotate(id, queue, next));

        if (schedule.request().keepsState()) {
            int unfilled = Math.max(
                    0, schedule.seedTicks(task.node()) - schedule.request().ticks());
            List<Register> history = new ArrayList<>();
            for (Register held : queue.subList(unfilled, queue.size())) {
                history.add(register(Place.HOST, shape));
                steps.finish().add(new Step.Move(id, held, history.get(history.size() - 1), Step.Move.ALWAYS));
            }
            steps.finish().add(new Step.Save(id, history));
        }
    }

    private void deliver() {
        List<Register> sinks = new ArrayList<>();
        for (Ref sink : schedule.request().sinks()) {
            sinks.add(at(sink, Place.HOST, sink.node(), schedule.isTimeless(sink) ? steps.setup() : steps.deliver()));
        }
        steps.deliver().add(new Step.Deliver(sinks));
    }

    /** Offers the cache what this run computes, upstream first, as far as it has room beside what was borrowed. */
    private void keep() {
        long room = placement.cacheBytes();
        for (Step step : steps.setup()) {
            room -= step instanceof Step.Borrow borrow ? borrow.to().bytes() : 0;
        }
        for (Task task : tasks) {
            for (Ref ref : task.timeless() && task.computes() ? task.node().outputs() : List.<Ref>of()) {
                Register value = at(ref, placement.placeOf(task.id()), task.id());
                if (room > 0 && value.bytes() <= room && !placement.cached().containsKey(ref)) {
                    room -= value.bytes();
                    steps.finish().add(new Step.Keep(ref, value));
                }
            }
        }
    }

    private List<Register> inputsOf(Task task, Place place) {
        return task.node().reads().stream()
                .map(ref -> at(ref, place, task.id()))
                .toList();
    }

    private Register at(Ref ref, Place place, String reader) {
        return at(ref, place, reader, sectionOf(schedule.isTimeless(ref)));
    }

    /** The register that holds a value in a place, after a transfer if it is not there yet. */
    private Register at(Ref ref, Place place, String reader, List<Step> section) {
        Map<Place, Register> held = values.computeIfAbsent(ref, this::borrow);
        Register register = held.get(place);
        if (register == null) {
            register = register(place, schedule.shape(ref));
            section.add(new Step.Move(reader, held.values().iterator().next(), register, Step.Move.ALWAYS));
            held.put(place, register);
        }
        return register;
    }

    private Map<Place, Register> borrow(Ref ref) {
        Register register = register(requireNonNull(placement.cached().get(ref)), schedule.shape(ref));
        steps.setup().add(new Step.Borrow(ref, register));
        return new HashMap<>(Map.of(register.place(), register));
    }

    private List<Register> define(Task task, Place place) {
        List<Register> outputs = new ArrayList<>();
        for (Ref ref : task.node().outputs()) {
            Register register = register(place, schedule.shape(ref));
            values.put(ref, new HashMap<>(Map.of(place, register)));
            outputs.add(register);
        }
        if (!task.timeless()) {
            unclaimed.addAll(outputs);
        }
        return outputs;
    }

    private Register register(Place place, Shape shape) {
        return new Register(registers++, place, Tensor.bytesOf(shape), shape);
    }

    private List<Step> sectionOf(boolean timeless) {
        return timeless ? steps.setup() : steps.tick();
    }
}
