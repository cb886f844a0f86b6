package dev.bowline.actors.internal;

import dev.bowline.persistence.internal.JournalReader;
import java.util.concurrent.CompletionStage;

/** A log whose writer runs in this JVM. */
public abstract class LogWriter extends OneLog {
    protected LogWriter(Blueprint blueprint, JournalReader journal) {
        super(blueprint, journal);
    }

    /** Looks for a commit by another writer. Without this, an idle machine would learn of one only when it next writes. */
    public abstract CompletionStage<Boolean> isSuperseded();
}
