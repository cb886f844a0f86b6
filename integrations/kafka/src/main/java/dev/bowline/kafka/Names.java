package dev.bowline.kafka;

/** The rules for what users name. Each method gives its argument, or throws {@link IllegalArgumentException}. */
final class Names {
    private Names() {}

    static String name(String name) {
        return matching(name, 100, "a name");
    }

    /** It leaves room for the suffix of a {@link PositionTopic} within Kafka's 249. */
    static String topic(String topic) {
        return matching(topic, 230, "a topic's name");
    }

    static String deadLetterTopic(String deadLetters, String topic) {
        if (deadLetters.equals(topic)) {
            throw new IllegalArgumentException(topic + " cannot be its own dead-letter topic");
        }
        return topic(deadLetters);
    }

    static String text(String text, String what) {
        if (text.isBlank()) {
            throw new IllegalArgumentException(what + " cannot be blank");
        }
        return text;
    }

    private static String matching(String text, int lengthMax, String what) {
        if (text.length() > lengthMax || !text.matches("[\\w.-]+")) {
            throw new IllegalArgumentException(what + " has 1 to " + lengthMax
                    + " letters, digits, dots, hyphens or underscores, unlike \"" + text + "\"");
        }
        return text;
    }
}
