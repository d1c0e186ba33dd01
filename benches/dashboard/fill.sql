-- Two years of reports. Groups, providers, types, causes and words are all skewed: a few are very common.
CREATE TABLE bugs AS
SELECT id, 'p' || provider AS provider, 'p' || provider || '_type' || floor(200 * random() ^ 2) AS resource_type,
    'attribute' || floor(2000 * random() ^ 3) AS attribute,
    (ARRAY['null_vs_empty', 'value_normalized', 'request_rejected', 'server_default', 'not_found', 'value_dropped', 'timeout',
        'nil_dereference', 'order_changed', 'permission_denied', 'stale_computed', 'undetermined'])[1 + floor(12 * random() ^ 2)] AS cause,
    (ARRAY['new', 'confirmed', 'waiting', 'ignored', 'fixed'])[1 + floor(5 * random() ^ 2)] AS status
FROM (SELECT id, floor(50 * random() ^ 3) AS provider FROM generate_series(1, :groups) AS id) AS numbered;

INSERT INTO groups (id, fingerprint, found_cause, status) OVERRIDING SYSTEM VALUE
SELECT id, md5(id::text), cause, status FROM bugs WHERE id > 1;

CREATE TABLE sent AS
SELECT first_position(now() - interval '730 days' * (1 - number::float8 / :reports) - interval '1 minute') AS position,
    CASE WHEN number % 20 = 0 THEN number / 20 ELSE 1 + floor(:groups * random() ^ 3) END::bigint AS bug,
    3 + floor(4 * random())::bigint AS major, floor(40 * random())::bigint AS minor
FROM generate_series(1, :reports) AS number;

INSERT INTO reports (id, position, status, title, receipt_hash, analysis)
SELECT gen_random_uuid(), position, 'done', 'Report of bug ' || bug, '', (SELECT analysis FROM reports LIMIT 1) FROM sent;

INSERT INTO listings
SELECT position, 0, md5(bug::text), bug, bug, CASE WHEN cause = 'nil_dereference' THEN 'panic' ELSE 'inconsistent_result' END,
    provider, resource_type, cause, major || '.' || minor || '.0', 2 * (major * 1000000 + minor) * 1000000 + 1, '1.9.2', 2000018000005
FROM sent JOIN bugs ON bugs.id = bug ORDER BY position;

INSERT INTO report_words
SELECT position, array_to_tsvector(ARRAY['error', 'provider', 'produced', 'inconsistent', provider, resource_type, attribute, cause]
    || ARRAY(SELECT 'word' || floor(20000 * random() ^ 3) FROM generate_series(1, 12) WHERE position > 0)),
    array_to_tsvector(ARRAY['error', 'provider', 'produced', 'inconsistent', provider, resource_type, attribute, cause])
FROM sent JOIN bugs ON bugs.id = bug ORDER BY position;

DROP TABLE bugs, sent;
ANALYZE
