-- The outbox's tables for MariaDB and MySQL. All machines share them.

-- place is 0 while a row waits, its position in the feed while it is sent, and -1 once it is refused.
-- written_at is in milliseconds since 1970.
CREATE TABLE IF NOT EXISTS bowline_outbox (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  machine VARCHAR(200) NOT NULL,
  place BIGINT NOT NULL,
  written_at BIGINT NOT NULL,
  heap_bytes BIGINT NOT NULL,
  refusal VARCHAR(1000),
  body LONGTEXT NOT NULL,
  UNIQUE (machine, place, id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

-- Each position before next_place has been given to a row, and each before delivered is done with.
CREATE TABLE IF NOT EXISTS bowline_outbox_counter (
  machine VARCHAR(200) PRIMARY KEY,
  feed_id VARCHAR(36) NOT NULL,
  next_place BIGINT NOT NULL,
  delivered BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
