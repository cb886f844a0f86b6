package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.core.Fact;
import dev.bowline.spring.Shop.Order;
import dev.bowline.spring.internal.BowlineAutoConfiguration;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;

/** What fails the start, and what the failure says. */
class RefusalsIT {
    @TempDir
    Path data;

    static class Private {
        @BowlineFunction("f")
        @SuppressWarnings("UnusedMethod")
        private void bad() {}
    }

    static class Final {
        @BowlineFunction("f")
        final void bad() {}
    }

    static class OffInterface implements Runnable {
        @BowlineFunction("f")
        public void bad() {}

        @Override
        public void run() {}
    }

    static class Later {
        @Async
        @BowlineListener(types = "t", group = "g")
        void bad() {}
    }

    static class TwoScopes {
        @BowlineFunction("f")
        void bad(Order one, Order other) {}
    }

    static class Generic {
        @BowlineFunction("f")
        void bad(List<Order> orders) {}
    }

    static class Unfinished {
        @BowlineFunction("f")
        Future<Order> bad() {
            return null;
        }
    }

    static class Answers {
        @BowlineListener(types = "t", group = "g")
        Fact bad(Fact fact) {
            return fact;
        }
    }

    static class Elsewhere {
        @BowlineFunction(value = "f", machine = "shoe")
        void bad() {}
    }

    static class NoUnit {
        @BowlineFunction(value = "f", timeout = "30")
        void bad() {}
    }

    static class NoTypes {
        @BowlineListener(
                types = {},
                group = "g")
        void bad() {}
    }

    static class SameName {
        @BowlineFunction("charge")
        void bad() {}
    }

    static class SameGroup {
        @BowlineListener(types = "t", group = "g")
        void bad() {}

        @BowlineListener(types = "u", group = "g")
        void other() {}
    }

    private ApplicationContextRunner shop() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(BowlineAutoConfiguration.class))
                .withPropertyValues(Shop.properties(data))
                .withBean(Shop.Till.class);
    }

    private static void assertRefused(ApplicationContextRunner runner, String... words) {
        runner.run(context -> assertThat(context).getFailure().rootCause().hasMessageContainingAll(words));
    }

    @ParameterizedTest
    @CsvSource({
        "Private, private or static",
        "Final, final method",
        "OffInterface, interface",
        "Later, @Async",
        "TwoScopes, one value",
        "Generic, generic type",
        "Unfinished, CompletionStage",
        "Answers, must be void",
        "Elsewhere, no machine shoe",
        "NoUnit, needs a unit",
        "NoTypes, one type or more",
        "SameName, Till.charge",
        "SameGroup, SameGroup.other"
    })
    void aBadMethodIsNamed(String bean, String cause) throws ClassNotFoundException {
        Class<?> type = Class.forName(RefusalsIT.class.getName() + "$" + bean);
        BeanNameAutoProxyCreator proxies = new BeanNameAutoProxyCreator();
        proxies.setBeanNames("bad");

        assertRefused(
                shop().withBean("bad", type).withBean(BeanNameAutoProxyCreator.class, () -> proxies),
                bean + ".bad",
                cause);
    }

    @ParameterizedTest
    @CsvSource({
        "bowline.machine.shop.programme=shop, bowline.machine.shop.programme",
        PREFIX + "data-dir=x, " + PREFIX + "data-dir",
        PREFIX + "settings.controllers.chrage.retries=1, controllers.chrage: no such function",
        PREFIX + "programme=classpath:shoe, no such file on the class path",
        PREFIX + "data-source=pool, data-source must name a DataSource bean",
        PREFIX + "retest=nothing, no knot \"nothing\"",
        "bowline.machines.other.retest=x, it must name its machine"
    })
    void aBadPropertyIsNamed(String property, String cause) {
        assertRefused(shop().withPropertyValues(property), cause);
    }

    static class Hasty {
        Hasty(Machine shop) {
            shop.quiescence();
        }
    }

    @Test
    void aBeanCannotCallAMachineAsItIsMade() {
        assertRefused(shop().withBean(Hasty.class), "the machine shop starts only after all beans are made");
    }
}
