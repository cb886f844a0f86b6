package dev.bowline.core;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * A database cannot be reached, or has no connection to spare. It says nothing about what is stored there, and the same call
 * may succeed later.
 */
public final class StorageUnavailableException extends UncheckedIOException {
    public StorageUnavailableException(String message, Throwable cause) {
        super(message, new IOException(cause));
    }
}
