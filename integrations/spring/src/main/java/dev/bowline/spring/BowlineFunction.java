package dev.bowline.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the function that a programme calls as {@code function: NAME}. It is called through the bean's proxy, so
 * {@code @Transactional} applies. It may take the scope and a {@link dev.bowline.membrane.Request}, and may block or return a
 * {@code CompletionStage}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface BowlineFunction {
    /** The function's name. */
    String value();

    /** The machine's id, if the application has several. */
    String machine() default "";

    /** How long one call may take, with its unit. */
    String timeout() default "1m";

    /** How often it is called again after an exception or a timeout. */
    int retries() default 0;
}
