-- Lists the newest $3 alerts with numbers from $1 to before $2. One about a group that has no report left is gone too.
SELECT jsonb_build_object(
    'id', alerts.id, 'kind', alerts.kind, 'at', at, 'group_id', root.id, 'cause', root.cause,
    'provider', coalesce(CASE WHEN cardinality(root.providers) = 1 THEN root.providers[1] END, issues.provider),
    'resource_type', coalesce(CASE WHEN cardinality(root.resource_types) = 1 THEN root.resource_types[1] END, triage->>'resource_type'),
    'regression', triage->'regression',
    'issue_url', (SELECT state->>'url' FROM threads JOIN repositories ON name = repository
        WHERE report_id = alerts.report_id AND NOT is_private),
    'delivery', jsonb_build_object('error', error, 'status', CASE
        WHEN sent_at IS NOT NULL THEN 'sent' WHEN jobs.id IS NULL THEN 'not_sent'
        WHEN due_at IS NULL THEN 'failed' ELSE 'waiting' END)
) AS "alert!: Json<Alert>"
FROM alerts
LEFT JOIN groups AS home ON home.id = group_id
LEFT JOIN groups AS root ON root.id = coalesce(home.root_id, home.id)
LEFT JOIN issues ON issues.report_id = alerts.report_id
LEFT JOIN jobs ON dedupe_key = 'alert:' || alerts.id
WHERE alerts.id >= $1 AND alerts.id < $2 AND (root.report_count > 0 OR jsonb_typeof(triage->'regression') = 'object')
ORDER BY alerts.id DESC LIMIT $3
