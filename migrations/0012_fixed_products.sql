-- Whose version `fixed_in` is: a provider's name, or `terraform` for core. Null means each report's own provider.
ALTER TABLE groups ADD fixed_product text;
UPDATE groups SET fixed_product = CASE
    WHEN owner = 'core' OR providers = '{}' AND report_count > 0 THEN 'terraform'
    WHEN owner = 'upstream_provider'
        THEN substring(fingerprint_parts::text FROM '"upstream type: (?:data\.)?([^_"]+)')
    WHEN cardinality(providers) = 1 THEN providers[1] END
WHERE fixed_in IS NOT NULL;

-- The groups that the report was split off from, so that their pages can say where it went.
ALTER TABLE pins ADD former_homes bigint[] NOT NULL DEFAULT '{}';
UPDATE pins SET former_homes = ARRAY(SELECT id FROM groups WHERE fingerprint = pins.fingerprint)
WHERE group_id IN (SELECT id FROM groups WHERE fingerprint IS NULL);
CREATE INDEX pins_by_former_home ON pins USING gin (former_homes);

-- Why the forge last refused the bot here. It is null once the bot has got in again.
ALTER TABLE repositories ADD access_error text;
