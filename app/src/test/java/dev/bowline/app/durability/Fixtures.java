package dev.bowline.app.durability;

import dev.bowline.app.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The journals that earlier releases wrote, and a look at how a copy of one is stored. */
final class Fixtures {
    static final Path FOLDER = Cli.ROOT.resolve("app/src/test/resources/dev/bowline/app/durability");
    static final Path RELEASED = FOLDER.resolve("released");

    private Fixtures() {}

    static Path copy(Path original, Path copy) throws IOException {
        try (Stream<Path> files = Files.walk(original)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(original.relativize(file)));
            }
        }
        return copy;
    }

    /** The format version of each commit, in order. Nothing is written. */
    static List<Integer> formats(Path journal) throws SQLException {
        List<Integer> formats = new ArrayList<>();
        try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + journal.toUri() + "?mode=ro");
                Statement sql = file.createStatement();
                ResultSet rows = sql.executeQuery("SELECT substr(bytes, 1, 1) FROM commits ORDER BY sequence")) {
            while (rows.next()) {
                formats.add((int) rows.getBytes(1)[0]);
            }
        }
        return formats;
    }
}
