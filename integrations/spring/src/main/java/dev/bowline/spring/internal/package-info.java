/** The auto-configuration and its beans. Not API. */
@NullMarked
package dev.bowline.spring.internal;

import org.jspecify.annotations.NullMarked;
