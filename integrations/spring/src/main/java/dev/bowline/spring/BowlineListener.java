package dev.bowline.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method a {@link dev.bowline.actors.NamedReader}: it gets each durable fact of these types at least once, and in
 * order for each key. If it throws, it gets that fact again later.
 *
 * <p>It may take a {@link dev.bowline.core.Fact}, a {@link dev.bowline.actors.Delivery}, and one value of your own type. That is
 * read from the {@code result} of a bind's answer, or from the data of any other fact.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface BowlineListener {
    /** The fact types that it gets. */
    String[] types();

    /** The name under which the journal keeps its position. */
    String group();

    /** The machine's id, if the application has several. */
    String machine() default "";

    /** How many keys it is called for at once. */
    int concurrency() default 1;

    /** How long one call may take, with its unit. */
    String timeout() default "1m";

    /** Whether a group that is new to the journal starts at the first fact that is kept, and not at the end. */
    boolean fromFirst() default false;
}
