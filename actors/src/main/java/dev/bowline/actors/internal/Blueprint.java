package dev.bowline.actors.internal;

import dev.bowline.config.Programme;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Tracing;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Storage;
import java.nio.file.Path;
import java.util.Optional;
import java.util.random.RandomGenerator;
import javax.sql.DataSource;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** A machine that has passed its checks, for a {@link Placement} to run. */
public interface Blueprint {
    String id();

    ActorSystem<?> system();

    Settings settings();

    /** Where the machine would be kept if its settings named no database. */
    Path dataDirectory();

    /** The application's, if the journal is to be kept through that. */
    Optional<DataSource> dataSource();

    /** For submissions and deadlines. */
    AlarmClock clock();

    Tracing tracing();

    RandomGenerator random();

    Strategies strategies();

    Optional<Programme> programme();

    /** What every caller's submission must pass, whichever way it comes in. */
    Admission admission();

    /** Starts the controllers, which all of this JVM's logs share, and returns what stops them. */
    Runnable startControllers(BlobStore blobs);

    /** Starts one log as a child of this actor. */
    LogWriter startLog(Storage storage, Membership membership, ActorContext<?> parent);

    /**
     * Tries the programme on a log that another node may be writing, and writes nothing. It blocks, and throws the {@link
     * dev.bowline.actors.MachineException} with which a start on that log would fail.
     */
    void rehearse(JournalReader journal);
}
