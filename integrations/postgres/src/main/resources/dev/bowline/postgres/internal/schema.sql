-- Version 2. It can be run again, and over version 1.
-- The first three tables have the columns that pekko-persistence-jdbc expects.

CREATE TABLE IF NOT EXISTS bowline_journal (
  ordering BIGSERIAL UNIQUE,
  persistence_id TEXT NOT NULL,
  sequence_number BIGINT NOT NULL,
  deleted BOOLEAN NOT NULL DEFAULT FALSE,
  writer TEXT NOT NULL,
  write_timestamp BIGINT,
  adapter_manifest TEXT,
  event_ser_id INTEGER NOT NULL,
  event_ser_manifest TEXT NOT NULL,
  event_payload BYTEA NOT NULL,
  meta_ser_id INTEGER,
  meta_ser_manifest TEXT,
  meta_payload BYTEA,
  -- This key is the fence: of two writers, only one can store the next commit.
  PRIMARY KEY (persistence_id, sequence_number)
);

CREATE TABLE IF NOT EXISTS bowline_journal_tag (
  event_id BIGINT,
  tag TEXT,
  PRIMARY KEY (event_id, tag)
);

CREATE TABLE IF NOT EXISTS bowline_snapshot (
  persistence_id TEXT NOT NULL,
  sequence_number BIGINT NOT NULL,
  created BIGINT NOT NULL,
  snapshot_ser_id INTEGER NOT NULL,
  snapshot_ser_manifest TEXT NOT NULL,
  snapshot_payload BYTEA NOT NULL,
  meta_ser_id INTEGER,
  meta_ser_manifest TEXT,
  meta_payload BYTEA,
  PRIMARY KEY (persistence_id, sequence_number)
);

-- The index by key: which commits of a log may hold a key. It is made from the commits, and holds only hashes of keys.
CREATE TABLE IF NOT EXISTS bowline_index_segment (
  log TEXT,
  first_commit BIGINT,
  last_commit BIGINT NOT NULL,
  level INTEGER NOT NULL,
  bits INTEGER NOT NULL,
  entries BIGINT NOT NULL,
  PRIMARY KEY (log, first_commit)
);

CREATE TABLE IF NOT EXISTS bowline_index_page (
  log TEXT,
  first_commit BIGINT,
  last_commit BIGINT,
  page BIGINT,
  bytes BYTEA NOT NULL,
  PRIMARY KEY (log, first_commit, last_commit, page)
);

CREATE TABLE IF NOT EXISTS bowline_blob (
  digest TEXT PRIMARY KEY,
  content BYTEA NOT NULL
);

CREATE TABLE IF NOT EXISTS bowline_machine (
  id TEXT PRIMARY KEY,
  partitions INTEGER NOT NULL
);

-- The programmes of clustered machines, ranked in the order that they first appeared.
CREATE TABLE IF NOT EXISTS bowline_release (
  rank BIGSERIAL PRIMARY KEY,
  machine TEXT NOT NULL,
  digest TEXT NOT NULL,
  UNIQUE (machine, digest)
);

CREATE TABLE IF NOT EXISTS bowline_schema (
  version INTEGER PRIMARY KEY
);

INSERT INTO bowline_schema VALUES (2) ON CONFLICT DO NOTHING;
