package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kit on changed programmes, erasure and marks that end. */
class ChangesTest {
    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final ControllerProbe ship = kit.probe("ship");

    @Test
    void aRestartKeepsClewsAndRetestsOnlyWhenTold() {
        TestMachine shop = kit.start(Shop.with(ship));
        shop.emit("a", "order.placed", Shop.ORDER);
        MachineBuilder eager =
                Shop.with(ship).programme(Shop.programme("order != null").build());

        shop.restart(eager);
        ship.expectNoRequest();
        shop.restart(eager.retest("paid"));

        ship.expectRequest("a").answer(Shop.SHIPMENT);
        shop.expectFinished();
    }

    @Test
    void aRestartDropsOnlyTheStateThatItMay() {
        TestMachine shop = kit.start(Shop.with(ship));
        shop.emit("a", "order.placed", Shop.ORDER);
        MachineBuilder emptied =
                Shop.with(ship).programme(Programme.builder("shop").build());

        assertThatThrownBy(() -> shop.restart(emptied.allowDroppingStateOf("ship")))
                .hasMessageContaining("knot paid");
        shop.restart(emptied.allowDroppingStateOf("paid"));

        shop.expectFinished();
    }

    @Test
    void forgetWithdrawsRequestsAndEndsDeadlinesAndTheLogReplays() {
        TestMachine shop = kit.start(Shop.with(ship));
        Shop.buy(shop, "a");
        ProbedRequest open = ship.expectRequest("a");
        shop.emit("a", "order.placed", Shop.ORDER);

        shop.forget("a");
        shop.restart();
        kit.advance(Duration.ofHours(1));

        assertThat(open.isWithdrawn()).isTrue();
        ship.expectNoRequest();
        shop.expectFact("a", "sys.forgotten");
        shop.expectNoFact("a", "knot.expired");
        shop.expectFinished();
        RecordedLog.of(shop.log()).assertReplays(Shop.PROGRAMME);
    }

    @Test
    void aLogWhoseMarksHaveLapsedReplays() {
        Programme greeting = Programme.builder("shop")
                .bind(
                        "greet",
                        bind -> bind.when("order", "order.placed").once("1d").writes("greeted"))
                .build();
        TestMachine shop = kit.start(Shop.with(ship).programme(greeting));

        for (int day = 0; day < 2; day++) {
            shop.emit("a", "order.placed", Shop.ORDER);
            shop.emit("a", "order.placed", Shop.ORDER);
            shop.expectFact("a", "greeted");
            shop.expectNoFact("a", "greeted");
            kit.advance(Duration.ofDays(1));
        }

        RecordedLog.of(shop.log()).assertReplays(greeting);
    }
}
