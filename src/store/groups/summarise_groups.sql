-- Rewrites the summaries of the groups in $1. $2 gives each cause's usual owner.
UPDATE groups
SET (report_count, first_position, last_position, providers, resource_types, provider_keys, terraform_keys) = (
        SELECT count(DISTINCT position), coalesce(min(position), 0), coalesce(max(position), 0),
            array_remove(coalesce(array_agg(DISTINCT provider), '{}'), NULL),
            array_remove(coalesce(array_agg(DISTINCT resource_type), '{}'), NULL),
            CASE WHEN count(provider_key) > 0 THEN int8range(min(provider_key), max(provider_key), '[]') END,
            CASE WHEN count(terraform_key) > 0 THEN int8range(min(terraform_key), max(terraform_key), '[]') END
        FROM listings WHERE group_id = groups.id
    ),
    provider_versions = to_jsonb(ARRAY(
        SELECT jsonb_build_object('value', provider_version, 'count', count(DISTINCT position))
        FROM listings WHERE group_id = groups.id AND provider_key IS NOT NULL
        GROUP BY provider_key, provider_version ORDER BY provider_key DESC LIMIT 30
    )),
    terraform_versions = to_jsonb(ARRAY(
        SELECT jsonb_build_object('value', terraform_version, 'count', count(DISTINCT position))
        FROM listings WHERE group_id = groups.id AND terraform_key IS NOT NULL
        GROUP BY terraform_key, terraform_version ORDER BY terraform_key DESC LIMIT 30
    )),
    -- A fix in core is a version of Terraform; any other is one of the provider.
    is_regressed = status = 'fixed' AND EXISTS (
        SELECT FROM listings WHERE group_id = groups.id AND position >= first_position(status_at)
            AND fixed_key <= CASE WHEN owner = 'core' OR provider IS NULL THEN terraform_key ELSE provider_key END
    ),
    (daily, this_week, last_week) = (
        SELECT array_agg(count ORDER BY ago DESC), sum(count) FILTER (WHERE ago < 7), sum(count) FILTER (WHERE ago >= 7)
        FROM generate_series(0, 13) AS ago, LATERAL (
            SELECT count(DISTINCT position) FROM listings WHERE group_id = groups.id
                AND position >= first_position(current_date - ago) AND position < first_position(current_date - ago + 1)
        ) AS day
    ),
    counted_on = current_date,
    -- From its latest report, so that nothing of a deleted one stays. A merged group keeps these, to be told by.
    (kind, found_owner, fingerprint_parts, words) = (
        SELECT latest.kind,
            -- A corrected cause brings its own owner, as in `Finding::correct`.
            CASE WHEN corrected_cause <> latest.finding->>'cause' AND latest.kind <> 'panic'
                THEN $2::jsonb->>corrected_cause ELSE latest.finding->>'owner' END,
            coalesce(latest.finding->'other_fingerprints'->latest.fingerprint, latest.finding->'fingerprint_parts', '[]'),
            coalesce(latest.words, '')
        FROM (SELECT) AS always LEFT JOIN LATERAL (
            SELECT listing.kind, listing.fingerprint, analysis->'findings'->rank AS finding, key_words AS words
            FROM (
                (SELECT *, 1 AS choice FROM listings WHERE group_id = coalesce(groups.root_id, groups.id) AND home_id = groups.id ORDER BY position DESC LIMIT 1)
                UNION ALL (SELECT *, 2 FROM listings WHERE group_id = groups.id ORDER BY position DESC LIMIT 1)
                ORDER BY choice LIMIT 1
            ) AS listing
            JOIN reports USING (position) LEFT JOIN report_words USING (position)
        ) AS latest ON true
    )
WHERE id = ANY($1 || ARRAY(SELECT id FROM groups WHERE root_id = ANY($1)))
