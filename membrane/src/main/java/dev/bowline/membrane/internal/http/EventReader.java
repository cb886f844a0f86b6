package dev.bowline.membrane.internal.http;

import java.util.function.Consumer;

/** Puts a reply together from its server-sent events, which are not kept. Calls never overlap. */
public interface EventReader {
    /**
     * Takes the data of the next event, and says whether more are wanted.
     *
     * @param kept is told each text that the reader holds on to, which then counts against the limits of a reply
     */
    boolean read(String data, Consumer<String> kept);

    /** The body that the events so far stand for. */
    String body();
}
