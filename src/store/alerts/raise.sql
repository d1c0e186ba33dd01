-- Adds the alerts that are due. Only recent reports count, so an import or an upgrade raises no old ones.
WITH recent AS (SELECT first_position(now() - interval '3 days') AS start),
due AS (
    SELECT 'crash:' || id AS key, 'crash' AS kind, id AS group_id, NULL::uuid AS report_id
    FROM groups WHERE kind = 'panic' AND last_position >= (SELECT start FROM recent)
        AND first_position >= (SELECT start FROM recent) AND fingerprint IS NOT NULL AND status = 'new'
    UNION ALL
    SELECT 'regressed:' || id || ':' || fixed_in, 'regression', id, NULL
    FROM groups WHERE is_regressed AND last_position >= (SELECT start FROM recent) AND fixed_in IS NOT NULL
    UNION ALL
    SELECT 'regression:' || report_id, 'regression', NULL, report_id
    FROM issues WHERE jsonb_typeof(triage->'regression') = 'object' AND position >= (SELECT start FROM recent) AND is_open
        AND NOT EXISTS (SELECT FROM listings JOIN groups ON id = group_id WHERE position = issues.position AND is_regressed)
    UNION ALL
    -- A bug may grow again later.
    SELECT 'growing:' || id || ':' || current_date, 'growing', id, NULL
    FROM groups WHERE is_growing AND last_position >= (SELECT start FROM recent) AND status <> 'ignored'
        AND NOT EXISTS (SELECT FROM alerts WHERE group_id = groups.id AND kind = 'growing' AND at > now() - interval '30 days')
)
INSERT INTO alerts (key, kind, group_id, report_id)
SELECT * FROM due WHERE NOT EXISTS (SELECT FROM alerts WHERE key = due.key) ORDER BY key
ON CONFLICT DO NOTHING
RETURNING id AS "id: AlertId"
