-- Issues of one public repository, each with 60 words, of which a few are very common.
INSERT INTO repositories (name, is_private) VALUES ('acme/tracker', false);

INSERT INTO reports (id, position, status, title, receipt_hash)
SELECT md5(number::text)::uuid, first_position(now() - interval '1 hour' * (:issues - number)) + 999999, 'done', 'Issue', ''
FROM generate_series(1, :issues) AS number;

INSERT INTO issues (report_id, repository, number, position, is_open, state_as_of, triaged_revision, triage)
SELECT id, 'acme/tracker', number, position, true, now(), 1, '{}'
FROM generate_series(1, :issues) AS number JOIN reports ON id = md5(number::text)::uuid;

INSERT INTO issue_terms
SELECT ('x' || left(encode(sha256(('acme/tracker ' || key)::bytea), 'hex'), 16))::bit(64)::bigint AS term,
    number, extract(epoch FROM time_of(position)), 0.13
FROM issues, LATERAL (
    SELECT 'word zq' || translate(floor(exp(ln(30000) * random()))::text, '0123456789', 'bcfhjklmnp') AS key
    FROM generate_series(1, 60) WHERE number > 0
    UNION SELECT 'any'
) AS words ORDER BY term, number;

-- One issue has words of its own, by which the benchmark checks that the service finds these terms.
INSERT INTO issue_terms
SELECT ('x' || left(encode(sha256(('acme/tracker word ' || word)::bytea), 'hex'), 16))::bit(64)::bigint, 1, 0, 0.5
FROM unnest(ARRAY['zxb', 'zxc', 'zxf', 'zxh']) AS word;

VACUUM ANALYZE
