-- Version 2. It can be run again, and over version 1.
-- The first three tables have the columns of pekko-persistence-jdbc, through which the first release wrote.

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

-- Where each log starts, once a trim has removed commits, and how many submission ids its machine remembers.
CREATE TABLE IF NOT EXISTS bowline_log (
  log TEXT PRIMARY KEY,
  id_window INTEGER,
  last_removed BIGINT NOT NULL DEFAULT 0,
  start BYTEA
);

-- The states that trims have stored, in parts.
CREATE TABLE IF NOT EXISTS bowline_checkpoint (
  log TEXT,
  after_commit BIGINT,
  part INTEGER,
  bytes BYTEA NOT NULL,
  PRIMARY KEY (log, after_commit, part)
);

-- Requests that may still be sent or retried, though their commits have been removed.
CREATE TABLE IF NOT EXISTS bowline_request (
  log TEXT,
  first_offset BIGINT,
  bytes BYTEA NOT NULL,
  PRIMARY KEY (log, first_offset)
);

-- The fence for numbers that a trim has freed. It runs after the insert, and so sees the start of any trim that made room for it.
CREATE OR REPLACE FUNCTION bowline_refuse_removed_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.sequence_number <= (SELECT last_removed FROM bowline_log WHERE log = NEW.persistence_id) THEN
    RAISE unique_violation USING MESSAGE = format('commit %s of %s has been written and trimmed', NEW.sequence_number, NEW.persistence_id);
  END IF;
  RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS bowline_fence ON bowline_journal;
CREATE TRIGGER bowline_fence AFTER INSERT ON bowline_journal
  FOR EACH ROW WHEN (NOT NEW.deleted) EXECUTE FUNCTION bowline_refuse_removed_commit();

-- A snapshot that a trim has passed may hold erased data. The lock makes a trim wait for one that is being saved, and so see it.
CREATE OR REPLACE FUNCTION bowline_skip_passed_snapshot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.sequence_number < (SELECT last_removed FROM bowline_log WHERE log = NEW.persistence_id FOR SHARE) THEN
    RETURN NULL;
  END IF;
  RETURN NEW;
END $$;

DROP TRIGGER IF EXISTS bowline_passed ON bowline_snapshot;
CREATE TRIGGER bowline_passed BEFORE INSERT ON bowline_snapshot
  FOR EACH ROW EXECUTE FUNCTION bowline_skip_passed_snapshot();

CREATE TABLE IF NOT EXISTS bowline_blob (
  digest TEXT PRIMARY KEY,
  content BYTEA NOT NULL
);

-- Which machines have stored a blob. Its content is deleted with its last owner.
CREATE TABLE IF NOT EXISTS bowline_blob_owner (
  machine TEXT,
  digest TEXT,
  -- Of the latest put: the last commit of each partition, the time in microseconds, and whether a later commit names the blob.
  heads BIGINT[] NOT NULL DEFAULT '{}',
  put_at BIGINT NOT NULL DEFAULT 0,
  named BOOLEAN NOT NULL DEFAULT FALSE,
  PRIMARY KEY (machine, digest)
);

CREATE INDEX IF NOT EXISTS bowline_blob_owner_digest ON bowline_blob_owner (digest);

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

-- Version 1 noted no owners. The first trim finds them.
INSERT INTO bowline_blob_owner (machine, digest)
  SELECT '', digest FROM bowline_blob WHERE length(digest) = 64 AND (SELECT max(version) FROM bowline_schema) = 1
  ON CONFLICT DO NOTHING;

INSERT INTO bowline_schema VALUES (2) ON CONFLICT DO NOTHING;
