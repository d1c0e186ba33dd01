-- Rewrites the summaries of the groups in $1. $2 gives each cause's usual owner, and $3 each kind's and cause's label.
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
    is_regressed = status = 'fixed' AND EXISTS (
        SELECT FROM listings WHERE group_id = groups.id AND position >= first_position(status_at)
            AND fixed_key <= CASE
                WHEN fixed_product = 'terraform' THEN terraform_key
                WHEN provider = coalesce(fixed_product, provider) THEN provider_key END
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
            coalesce(latest.parts, '[]'),
            -- Its row in a list is made of these, so it is found by what that shows.
            coalesce(latest.words, '') || array_to_tsvector(ARRAY(
                SELECT DISTINCT piece
                FROM regexp_split_to_table(lower(concat_ws(' ', $3::jsonb->>('kind ' || latest.kind), $3::jsonb->>('cause ' || cause),
                        latest.provider, latest.resource_type,
                        (SELECT string_agg(substring(part FROM ': (.*)'), ' ') FROM jsonb_array_elements_text(latest.parts) AS part))),
                    '[^[:alnum:]_]+') AS word,
                    unnest(word || string_to_array(word, '_')) AS piece
                WHERE octet_length(piece) BETWEEN 1 AND 99))
        FROM (SELECT) AS always LEFT JOIN LATERAL (
            SELECT listing.kind, provider, resource_type, analysis->'findings'->rank AS finding, key_words AS words,
                coalesce(analysis->'findings'->rank->'other_fingerprints'->listing.fingerprint,
                    analysis->'findings'->rank->'fingerprint_parts') AS parts
            FROM (
                (SELECT *, 1 AS choice FROM listings WHERE group_id = coalesce(groups.root_id, groups.id) AND home_id = groups.id ORDER BY position DESC LIMIT 1)
                UNION ALL (SELECT *, 2 FROM listings WHERE group_id = groups.id ORDER BY position DESC LIMIT 1)
                ORDER BY choice LIMIT 1
            ) AS listing
            JOIN reports USING (position) LEFT JOIN report_words USING (position)
        ) AS latest ON true
    )
WHERE id = ANY($1 || ARRAY(SELECT id FROM groups WHERE root_id = ANY($1)))
