package dev.bowline.app.postgres;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineFolder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class SqliteJournalTest extends JournalContract {
    @TempDir
    Path data;

    @Override
    Config settings() {
        return ConfigFactory.parseMap(Map.of("bowline.data-directory", data.toString()));
    }

    @Override
    Object data() {
        return data;
    }

    @Override
    void damage(long sequence) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("UPDATE commits SET bytes = x'0102030405060708' WHERE sequence = " + sequence);
        }
    }

    @Override
    JournalReader reader() {
        return new JournalReader(MachineFolder.of(data, "orders"));
    }

    @Override
    Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:sqlite:" + MachineFolder.of(data, "orders").journal());
    }
}
