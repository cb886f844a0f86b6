package dev.bowline.files;

import java.io.CharConversionException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A mistake in the arguments or in a user's file. Its message names the place and the cause; the exit status is 2. */
public final class BadInput extends RuntimeException {
    private static final int QUOTED_MAX = 60;

    public BadInput(String message) {
        super(message.replaceAll("\\p{Cc}", " "));
    }

    public static BadInput at(Object file, long line, @Nullable String cause) {
        return new BadInput(file + (line > 0 ? ":" + line : "") + ": " + cause);
    }

    /** A user's text, fit to stand in a message. */
    static String quote(String text) {
        return "'" + (text.length() > QUOTED_MAX ? text.substring(0, QUOTED_MAX) + "..." : text) + "'";
    }

    /** Does something for which an {@link IllegalArgumentException} is the user's mistake. */
    public static <T> T ifRefused(Supplier<T> work) {
        try {
            return work.get();
        } catch (IllegalArgumentException e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
    }

    public static BadInput unreadable(Object file, IOException problem) {
        if (problem instanceof NoSuchFileException) {
            return at(file, 0, "no such file");
        } else if (problem instanceof CharacterCodingException || problem instanceof CharConversionException) {
            return at(file, 0, "it is not UTF-8 text; save it as UTF-8");
        }
        return at(
                file,
                0,
                problem instanceof AccessDeniedException
                        ? "permission denied"
                        : "cannot be read: " + problem.getMessage());
    }
}
