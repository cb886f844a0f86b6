package dev.bowline.persistence.internal;

import java.util.Collections;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Streams that are read by iterator, one element at a time. */
public final class LazyStreams {
    private LazyStreams() {}

    /** As {@code flatMap}, whose iterator would run every later stage on a whole part, and hold all that those give. */
    public static <A, B> Stream<B> flatten(Stream<A> parts, Function<A, Stream<B>> elements) {
        Iterator<A> outer = parts.iterator();
        return StreamSupport.stream(
                new Spliterators.AbstractSpliterator<B>(Long.MAX_VALUE, Spliterator.ORDERED) {
                    private Iterator<B> inner = Collections.emptyIterator();

                    @Override
                    public boolean tryAdvance(Consumer<? super B> action) {
                        while (!inner.hasNext()) {
                            if (!outer.hasNext()) {
                                return false;
                            }
                            inner = elements.apply(outer.next()).iterator();
                        }
                        action.accept(inner.next());
                        return true;
                    }
                },
                false);
    }
}
