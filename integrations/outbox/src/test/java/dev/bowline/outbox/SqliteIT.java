package dev.bowline.outbox;

class SqliteIT extends OnEachDatabase {
    @Override
    String newDatabase() {
        return "jdbc:sqlite:" + folder.resolve("app.db") + "?busy_timeout=60000&transaction_mode=IMMEDIATE";
    }
}
