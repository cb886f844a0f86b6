package dev.bowline.spring.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.AliasFor;
import org.springframework.test.context.TestExecutionListeners;
import org.springframework.test.context.TestExecutionListeners.MergeMode;

/**
 * A {@link SpringBootTest} whose machines run in a {@link dev.bowline.testkit.BowlineTestKit}, with the application's functions and
 * listeners. The kit is a bean, and so is a {@link dev.bowline.testkit.TestMachine} for each machine. Each test method starts with
 * empty logs and a new clock, so methods that share a context must not run at once. Kafka and the studio are not started.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@SpringBootTest
@Import(KitBeans.class)
@TestExecutionListeners(listeners = FreshMachines.class, mergeMode = MergeMode.MERGE_WITH_DEFAULTS)
public @interface BowlineTest {
    /** Properties as {@code key=value}, over the application's own. */
    @AliasFor(annotation = SpringBootTest.class)
    String[] properties() default {};

    /** The classes that make up the application, if Boot is not to search for them. */
    @AliasFor(annotation = SpringBootTest.class)
    Class<?>[] classes() default {};
}
