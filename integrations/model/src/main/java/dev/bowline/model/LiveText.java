package dev.bowline.model;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes on a model's text as it comes, but for what {@link Thought} drops: leading thoughts, and space at either end. */
final class LiveText {
    private final Consumer<String> followers;
    private final StringBuilder held = new StringBuilder();

    /** The tag that ends the thought under way. */
    private @Nullable String closing;

    private boolean hasSpoken;

    LiveText(Consumer<String> followers) {
        this.followers = followers;
    }

    void add(String piece) {
        held.append(piece);
        if (piece.isBlank() || !(hasSpoken || skipThoughts())) {
            return;
        }
        int end = held.toString().stripTrailing().length();
        if (Character.isHighSurrogate(held.charAt(end - 1))) {
            end--;
        }
        if (end > 0) {
            hasSpoken = true;
            followers.accept(held.substring(0, end));
            held.delete(0, end);
        }
    }

    /** Gives the whole text, unless it has been given in pieces. */
    void end(String whole) {
        if (!hasSpoken && !whole.isEmpty()) {
            hasSpoken = true;
            followers.accept(whole);
        }
    }

    /** Drops what is known to come before the answer, and says whether the answer has begun. */
    private boolean skipThoughts() {
        while (true) {
            if (closing != null) {
                int at = held.indexOf(closing);
                if (at < 0) {
                    held.delete(0, Math.max(0, held.length() - closing.length()));
                    return false;
                }
                held.delete(0, at + closing.length());
            }
            int space = 0;
            while (space < held.length() && Character.isWhitespace(held.charAt(space))) {
                space++;
            }
            held.delete(0, space);
            String start = held.substring(0, Math.min(held.length(), Thought.TAG_LENGTH_MAX));
            closing = Thought.closingOf(start).orElse(null);
            if (closing == null) {
                return !Thought.mayOpen(start);
            }
        }
    }
}
