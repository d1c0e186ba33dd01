-- Loads the issues whose reports are in $1, in that order.
SELECT jsonb_build_object(
    'report_id', own.report_id, 'repository', own.repository, 'number', own.number, 'is_open', is_open,
    'opened_at', time_of(position), 'triage', triage,
    'title', (SELECT title FROM reports WHERE id = own.report_id),
    'url', (SELECT state->>'url' FROM threads WHERE report_id = own.report_id),
    'decisions', ARRAY(SELECT to_jsonb(decision) FROM inbox_decisions AS decision WHERE report_id = own.report_id ORDER BY id),
    'similar_issues', ARRAY(
        SELECT jsonb_build_object('repository', repository, 'number', number, 'is_open', is_open,
            'title', (SELECT title FROM reports WHERE id = other.report_id),
            'url', (SELECT state->>'url' FROM threads WHERE report_id = other.report_id))
        FROM issues AS other
        WHERE repository = own.repository
            AND number = ANY(ARRAY(SELECT jsonb_path_query(own.triage, '$.similar[0 to 2].number')::bigint))
    )
) AS "issue!: Json<InboxIssue>"
FROM issues AS own WHERE report_id = ANY($1) ORDER BY array_position($1, report_id)
