package dev.bowline.app.durability;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;

/**
 * A copy of the checked-in version 1 machine. Its snapshot follows commit 6 of 8. Key {@code done} has shipped and
 * names a blob, {@code unpaid} and {@code late} have timers, and {@code open} and {@code refund} have open requests.
 */
record Harbour(Path data) {
    static final String BLOB = "054edec1d0211f624fed0cbca9d4f9400b0e491c43742af2c5b0abebf0c990d8";
    static final Instant WRITTEN = Instant.parse("2025-01-01T00:00:00Z");

    static Harbour copyInto(Path scratch) throws IOException {
        return new Harbour(Fixtures.copy(Fixtures.FOLDER.resolve("version-1"), scratch.resolve("data")));
    }

    Path file(String name) {
        return data.resolve("harbour").resolve(name);
    }

    Path blob() {
        return file("blobs/05/" + BLOB);
    }

    /** Its log as it was when it was written. */
    Path jsonl() {
        return data.resolve("log.jsonl");
    }

    List<Tuple> log() throws IOException {
        return Cli.tuples(Files.readString(jsonl()));
    }

    /** Its function answers with the idempotency key that it was given. */
    MachineBuilder machine(ManualClock clock) {
        return Bowline.machine("harbour")
                .dataDirectory(data)
                .programme(Programme.load(data))
                .clock(clock)
                .function("ship", JsonObject.class, (scope, request) -> request.idempotencyKey());
    }

    void damageCommit(int sequence) throws SQLException {
        try (Connection journal = DriverManager.getConnection("jdbc:sqlite:" + file("journal.db"));
                Statement sql = journal.createStatement()) {
            sql.execute("UPDATE commits SET bytes = substr(bytes, 2) WHERE sequence = " + sequence);
        }
    }
}
