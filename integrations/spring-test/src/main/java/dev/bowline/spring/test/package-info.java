/** Tests of a Spring Boot application on Bowline's test kit. Begin at {@link dev.bowline.spring.test.BowlineTest}. */
@NullMarked
package dev.bowline.spring.test;

import org.jspecify.annotations.NullMarked;
