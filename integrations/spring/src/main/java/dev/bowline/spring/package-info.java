/**
 * Machines in a Spring Boot application. Each entry of {@link dev.bowline.spring.BowlineProperties#machines} is a {@link
 * dev.bowline.actors.Machine} bean, which calls the application's {@link dev.bowline.spring.BowlineFunction} methods.
 */
@NullMarked
package dev.bowline.spring;

import org.jspecify.annotations.NullMarked;
