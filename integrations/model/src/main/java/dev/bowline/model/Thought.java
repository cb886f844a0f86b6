package dev.bowline.model;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A model's text, parted into the reasoning that it marked with tags and the answer that follows. */
record Thought(String reasoning, String answer) {
    static final int TAG_LENGTH_MAX = "<thinking>".length();

    /** The opening and closing tags of {@link #BLOCK}. A template may open a thought that the model leaves empty. */
    private static final Map<String, String> TAGS = Map.of(
            "<think>", "</think>",
            "<thinking>", "</thinking>",
            "<thought>", "</thought>",
            "[THINK]", "[/THINK]",
            "</think>", "</think>");

    /** A thought that is never closed runs to the end. */
    private static final Pattern BLOCK = Pattern.compile(
            "(?s)\\s*+(?:<(think|thinking|thought)>(.*?)(?:</\\1>|\\z)|\\[THINK](.*?)(?:\\[/THINK]|\\z))");

    private static final Pattern CLOSE = Pattern.compile("</think>");

    /** Prose may speak of the tag: in backticks, or as a word within a sentence. */
    private static final Pattern CLOSE_IN_PROSE =
            Pattern.compile("(?!(?<=`)</think>`|(?<=\\p{L} )</think>[ .,;:])</think>");

    /** The tag that ends the thought that this text starts with. */
    static Optional<String> closingOf(String start) {
        return TAGS.keySet().stream().filter(start::startsWith).findAny().map(TAGS::get);
    }

    /** Whether more text could make an opening tag of this. */
    static boolean mayOpen(String start) {
        return TAGS.keySet().stream().anyMatch(tag -> tag.startsWith(start));
    }

    /** Parts the text. If the answer is to be JSON, no prose before a closing tag is kept, since it may hold a draft. */
    static Thought in(String text, boolean wantsJson) {
        StringBuilder reasoning = new StringBuilder();
        Matcher block = BLOCK.matcher(text);
        int end = 0;
        while (block.region(end, text.length()).lookingAt()) {
            reasoning.append(block.group(block.group(1) == null ? 3 : 2)).append('\n');
            end = block.end();
        }
        if (end > 0) {
            return new Thought(reasoning.toString(), text.substring(end).strip());
        }
        // Some chat templates write the opening tag themselves.
        int close = JsonInText.firstOutside(text, wantsJson ? CLOSE : CLOSE_IN_PROSE);
        boolean isQuoted = !wantsJson && text.lastIndexOf("<think>", close) >= 0;
        return close < 0 || isQuoted
                ? new Thought("", text.strip())
                : new Thought(
                        text.substring(0, close),
                        text.substring(close + CLOSE.pattern().length()).strip());
    }
}
