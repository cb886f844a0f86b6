package dev.bowline.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManagedMachineTest {
    @Test
    void theGuardKnowsEachWriteOfAMachine() {
        assertThat(Stream.of(Machine.class.getMethods())
                        .filter(method -> method.getName().equals("emitAndAwait")
                                || method.getGenericReturnType().getTypeName().contains(Receipt.class.getName()))
                        .map(Method::getName))
                .hasSameElementsAs(ManagedMachine.WRITES);
    }
}
