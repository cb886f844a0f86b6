package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuiescenceTest {
    private static final Programme LATE = Programme.parse("""
            pipeline: late
            descriptors:
              - {id: ask, when: {it: begun}, service: {instruction: when}, writes: told}
              - {id: wait, when: {due: {match: told, field: result}}, wind: {until: due, expires_as: lapsed}}
              - {id: chase, when: {it: lapsed}, service: {compute: key}, writes: chased}
            """);

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void itWaitsForADeadlineThatAnAnswerSetsInThePastWhereverTheCommitEnds(int groupTuples) throws Exception {
        SteppedSystem stepped = SteppedSystem.seeded(1);
        Rig rig = new Rig();
        Clerk clerk = new Clerk();
        Machine machine = rig.machine(LATE, "journal.group-tuples = " + groupTuples)
                .controller(clerk)
                .start(stepped.system);
        try {
            stepped.await(machine.emit(Rig.fact("x", "begun")));
            CompletionStage<Integer> ofAll =
                    machine.quiescence().thenApply(done -> rig.facts("chased").size());
            CompletionStage<Integer> ofKey = machine.quiescence("x")
                    .thenApply(done -> rig.facts("chased").size());
            stepped.runUntilIdle();

            clerk.next().finish("1960-01-01T00:00:00Z");

            assertThat(stepped.await(ofAll)).isOne();
            assertThat(stepped.await(ofKey)).isOne();
        } finally {
            stepped.kill(machine);
        }
    }
}
