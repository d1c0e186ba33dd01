-- A finding about several attributes has a fingerprint for each, and is listed in each one's group.
ALTER TABLE listings DROP CONSTRAINT listings_pkey;
CREATE UNIQUE INDEX listings_by_report ON listings (position, rank, fingerprint);
