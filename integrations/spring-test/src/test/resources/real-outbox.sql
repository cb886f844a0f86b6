-- What the real machine has in the database that the test is given.
INSERT INTO bowline_outbox (machine, place, written_at, heap_bytes, body) VALUES ('shop', 0, 0, 4, 'real');
INSERT INTO bowline_outbox_counter VALUES ('shop', 'real', 795, 795);
