import { createPool } from '#db/pool';

/** Listed objects in 50 accounts, 4 regions and 60 types, a twentieth of them unmanaged, with 90 days of counts. Only once. */
export async function seedInventory(url: string, objects: number): Promise<void> {
  const pool = createPool(url, 1);
  const count = (status: string) => `count(*) FILTER (WHERE status = '${status}')`;
  try {
    if ((await pool.query('SELECT FROM "InventoryObject" LIMIT 1')).rowCount) return;
    // The index of terms is built several times faster afterwards.
    const { rows } = await pool.query(
      `SELECT pg_get_indexdef('"InventoryObject_terms_idx"'::regclass) AS index`,
    );
    await pool.query(`
      DROP INDEX "InventoryObject_terms_idx";
      INSERT INTO "InventoryObject" (account, region, type, "objectId", name, arn, status, owner, "workspaceId", address,
        "grantsAccess", "severityRank", actionable, backlog, "firstSeenAt", terms)
      SELECT account, region, type, id, name, arn, status, CASE status WHEN 'expected' THEN 'service' END,
        CASE WHEN status = 'managed' OR n % 1000 = 0 THEN left(md5((1 + n % 5000)::text), 16) END,
        CASE WHEN status = 'managed' OR n % 1000 = 0 THEN type || '.r' || n END,
        false, CASE status WHEN 'unmanaged' THEN 2 + (n % 7 = 0)::int ELSE 0 END, status = 'unmanaged', true, now(),
        array_remove(ARRAY[id, arn, name, word, n::text, 'STATUS ' || status, 'ACCOUNT ' || account, 'REGION ' || region,
          'TYPE ' || type, CASE WHEN status = 'expected' THEN 'OWNER service' WHEN n % 1000 = 0 THEN 'ATTACHED' END], NULL)
      FROM generate_series(1, ${objects}) n,
        LATERAL (SELECT (100000000000 + n * 50::bigint / ${objects + 1})::text AS account, 'eu-west-' || (1 + abs(hashint4(n)) % 4) AS region,
          'aws_type_' || abs(hashint4(-n)) % 60 AS type, 'id-' || n AS id, (ARRAY['web', 'api', 'jobs', 'data'])[1 + n % 4] AS word,
          CASE n % 20 WHEN 0 THEN 'unmanaged' WHEN 1 THEN 'expected' ELSE 'managed' END AS status) a,
        LATERAL (SELECT word || '-' || n AS name, 'arn:aws:x:' || region || ':' || account || ':' || id AS arn) b;
      ${rows[0].index};
      INSERT INTO "InventoryList" (account, region, type, "triedAt", "listedAt", managed, unmanaged, expected)
      SELECT account, region, type, now(), now(), ${count('managed')}, ${count('unmanaged')}, ${count('expected')}
      FROM "InventoryObject" GROUP BY 1, 2, 3;
      INSERT INTO "InventoryDay" (type, day, account, managed, unmanaged, expected, unknown)
      SELECT coalesce(type, '*'), current_date - age, account, managed, unmanaged, expected, 0
      FROM (SELECT account, type, sum(managed) AS managed, sum(unmanaged) AS unmanaged, sum(expected) AS expected
            FROM "InventoryList" GROUP BY account, ROLLUP (type)) sums, generate_series(0, least(89, ${objects} / 1000)) age`);
    await pool.query('VACUUM ANALYZE "InventoryObject", "InventoryList", "InventoryDay"');
  } finally {
    await pool.end();
  }
}
