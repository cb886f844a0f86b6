package dev.bowline.actors.internal;

import dev.bowline.config.Programme;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.persistence.internal.Storage;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** A machine that has passed its checks, for a {@link Placement} to run. */
public interface Blueprint {
    String id();

    ActorSystem<?> system();

    Settings settings();

    /** Where the machine would be kept if its settings named no database. */
    Path dataDirectory();

    Strategies strategies();

    Optional<Programme> programme();

    /** What every caller's submission must pass, whichever way it comes in. */
    Admission admission();

    /** Starts the controllers, which all of this JVM's logs share, and returns what stops them. */
    Runnable startControllers(BlobStore blobs);

    /**
     * Starts one log as a child of this actor.
     *
     * @param release the rank of this programme: it is not loaded into a log that has had a higher one
     */
    LogWriter startLog(String logId, Storage storage, long release, ActorContext<?> parent);
}
