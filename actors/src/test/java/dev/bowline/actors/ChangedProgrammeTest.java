package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.failureOf;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.MachineException.Problem;
import dev.bowline.config.Programme;
import dev.bowline.core.Tuple;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Another programme on a journal that holds work. */
class ChangedProgrammeTest {
    private static final String YAML = """
            pipeline: shipping
            knots:
              - {id: paid, strategy: deterministic, wind: {collect: [{as: it, match: payment}]}, condition: it != null}
              - {id: packed, strategy: deterministic, wind: {collect: [{as: it, match: parcel}]}, condition: it != null}
            descriptors:
              - id: ship
                action: operator
                demands: [{as: payment, knot: paid}, {as: parcel, knot: packed}]
                once: true
                service: {instruction: Ship it., emit: {writes: shipped}}
            """;

    private final Rig rig = new Rig();

    private MachineBuilder machine(String yaml) {
        return rig.machine(Programme.parse(yaml));
    }

    private void shipOneAndLeaveOneWaiting() {
        try (Machine machine = machine(YAML).start(SYSTEM)) {
            feed(machine, "done", "payment", "parcel");
            feed(machine, "waiting", "payment");
        }
    }

    @Test
    void rewordingAnInstructionLosesNoBarrierAndRepeatsNoOnce() {
        shipOneAndLeaveOneWaiting();
        int before = rig.disk.size();
        try (Machine machine = machine(YAML.replace("Ship it.", "Send it.")).start(SYSTEM)) {
            await(machine.started());
            assertThat(rig.disk.size()).isEqualTo(before + 1);
            feed(machine, "done", "payment", "parcel");
            feed(machine, "waiting", "parcel");
        }
        assertThat(rig.facts("service.request")).extracting(Tuple::key).containsExactly("done", "waiting");
        assertThat(rig.values("service.request", "instruction")).containsExactly("\"Ship it.\"", "\"Send it.\"");
        assertThat(rig.values("service.request", "uid")).doesNotHaveDuplicates();
    }

    @Test
    void droppingStateIsRefusedBeforeAnythingIsSentOrWrittenUnlessItIsAllowed() {
        shipOneAndLeaveOneWaiting();
        List<Tuple> before = rig.disk.tuples();
        String changed = YAML.replace("{as: payment, knot: paid}, ", "");
        Clerk clerk = new Clerk();
        try (Machine machine = machine(changed).controller(clerk).start(SYSTEM)) {
            CompletionStage<Reply> early = reply(machine.emit(fact("waiting", "parcel")));
            MachineException failure = failureOf(machine.started());

            assertThat(failure.problem()).isEqualTo(Problem.WOULD_DROP_STATE);
            assertThat(failure).hasMessageContainingAll("bind ship has a half-filled barrier", "waiting");
            assertThat(await(early)).isInstanceOf(Reply.Refused.class);
        }
        assertThat(clerk.isIdle()).isTrue();
        assertThat(rig.disk.tuples()).isEqualTo(before);

        try (Machine machine = machine(changed).allowDroppingStateOf("ship").start(SYSTEM)) {
            assertThat(await(machine.state("waiting")).barriers()).isEmpty();
        }
        assertThat(rig.facts("service.request")).extracting(Tuple::key).containsExactly("done");
    }
}
