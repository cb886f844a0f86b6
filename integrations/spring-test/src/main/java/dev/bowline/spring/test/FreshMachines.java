package dev.bowline.spring.test;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Gives each test method machines of its own. */
final class FreshMachines extends AbstractTestExecutionListener {
    /** Outside the test's transaction, whose listener has 4000. */
    @Override
    public int getOrder() {
        return 3500;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        KitMachines machines = test.getApplicationContext().getBean(KitMachines.class);
        machines.stop();
        machines.start();
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBean(KitMachines.class).stop();
        }
    }
}
