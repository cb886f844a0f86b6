package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.join;
import static dev.bowline.spring.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.FunctionController;
import dev.bowline.spring.Shop.Charged;
import dev.bowline.spring.Shop.Order;
import dev.bowline.spring.Shop.Till;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.Tracer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;

/** What a machine takes from the application, and what it gives. */
@ExtendWith(OutputCaptureExtension.class)
class BeansIT {
    @TempDir
    Path data;

    record Both(Machine shop, Machine other) {}

    static class TwoMachines {
        @BowlineFunction(value = "charge", machine = "shop")
        Charged charge() {
            return new Charged("by the method");
        }

        @Bean
        @Qualifier("gift-shop")
        Controller charging() {
            return FunctionController.of("charge", Order.class, order -> new Charged("by the controller"));
        }

        @Bean
        MachineCustomizer sameProgramme() {
            return (id, builder) -> builder.programme(Programme.loadResource("shop/pipeline.yaml"));
        }

        @Bean
        Both both(Machine shop, @Qualifier("gift-shop") Machine other) {
            return new Both(shop, other);
        }
    }

    @Test
    void eachOfTwoMachinesHasItsOwnBeans() {
        try (var context = Shop.application(data, TwoMachines.class)
                .properties("bowline.machines.gift-shop.data-directory=" + data)
                .run()) {
            Both both = context.getBean(Both.class);

            assertThat(order(both.shop(), "k", 1).result(Charged.class)).isEqualTo(new Charged("by the method"));
            assertThat(order(both.other(), "k", 1).result(Charged.class)).isEqualTo(new Charged("by the controller"));
        }
    }

    static class Traced {
        @Bean
        Tracer tracer() {
            return mock(Tracer.class);
        }
    }

    @Test
    void aTracerTurnsTracingOn() {
        try (var context = Shop.application(data, Till.class, Traced.class).run()) {
            assertThat(context.getBean(Machine.class).tracing().isOn()).isTrue();
        }
    }

    @Test
    void aMachineIsMeasuredAndServedButNotTraced(CapturedOutput output) throws IOException {
        try (var idle = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var context = Shop.application(data, Till.class)
                        .properties(
                                "bowline.studio.port=0",
                                "logging.level.dev.bowline.spring=info",
                                PREFIX + "settings.http.bank.url=http://127.0.0.1:" + idle.getLocalPort(),
                                PREFIX + "settings.models.model.url=http://127.0.0.1:" + idle.getLocalPort(),
                                PREFIX + "settings.models.model.model=any",
                                PREFIX + "settings.controllers.bank.retries=1",
                                PREFIX + "settings.controllers.model.retries=1")
                        .run()) {
            Matcher logged =
                    Pattern.compile("the studio is at (http://127.0.0.1:\\d+/)").matcher(output.getAll());
            assertThat(logged.find()).isTrue();
            URI studio = URI.create(logged.group(1));

            assertThat(join(Shop.send(studio.resolve("health"))).body()).contains("shop", "READY");
            assertThat(context.getBean(Machine.class).tracing().isOn()).isFalse();
            assertThat(context.getBean(MeterRegistry.class).getMeters())
                    .extracting(meter -> meter.getId().getTag("controller"))
                    .contains("charge", "bank", "model");
        }
    }

    @Test
    void theStudioNeedsATokenBeyondLoopback() {
        assertThatThrownBy(() -> Shop.application(data, Till.class)
                        .properties("bowline.studio.port=0", "bowline.studio.allowed-hosts=shop.test")
                        .run())
                .rootCause()
                .hasMessageContaining("needs a token");
    }
}
