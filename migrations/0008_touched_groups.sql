-- A person has decided something about the group, so a newer analyser must not move its reports away.
ALTER TABLE groups ADD is_touched boolean NOT NULL DEFAULT false;
UPDATE groups SET is_touched = true WHERE id IN (SELECT group_id FROM access_log WHERE actor <> 'reanalysis');
