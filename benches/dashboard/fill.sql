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

-- One report in four follows an issue, and one issue in three is open.
INSERT INTO repositories (name, is_private) SELECT 'acme/p' || number, false FROM generate_series(0, 39) AS number;

INSERT INTO issues (report_id, repository, number, position, is_open, state_as_of, triaged_revision, queue, triage)
SELECT id, 'acme/p' || number / 4 % 40, number, position, number % 3 = 0, now(), 1,
    CASE WHEN number % 3 = 0 THEN CASE WHEN number % 7 = 0 THEN 'duplicates' ELSE 'rest' END END,
    jsonb_build_object('type', 'bug', 'likely_original', CASE WHEN number % 7 = 0 THEN number - 160 END,
        'related', jsonb_build_array(number - 160, number - 320),
        'similar', (SELECT jsonb_agg(jsonb_build_object('number', number - 160 * back, 'score', 0.5, 'likeness', 0.5,
            'reason', 'Both have the same words.', 'has_same_error', false)) FROM generate_series(1, 10) AS back))
FROM (SELECT id, position, row_number() OVER (ORDER BY position) AS number FROM reports) AS numbered WHERE number % 4 = 0;

INSERT INTO threads (repository, number, report_id, state)
SELECT repository, number, report_id, jsonb_build_object('url', 'https://example.com/issues/' || number) FROM issues;

INSERT INTO inbox_decisions (report_id, suggestion, is_accepted, origin, actor)
SELECT report_id, '{"kind": "read"}', true, 'inbox', 'someone' FROM issues WHERE NOT is_open ORDER BY position;

DROP TABLE bugs, sent;
ANALYZE
