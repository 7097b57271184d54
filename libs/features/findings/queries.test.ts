import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { FindingQuery } from '#contracts/stored-finding';
import { startFleet } from '#test/alerting';
import { aFinding } from '#test/builders';
import { listFindings } from './queries.ts';

test('a search finds any part of an address of any length, or of a workspace name, and counts them all', async () => {
  const { db, scan } = await startFleet({}, new Date().toISOString());
  const long = `demo.needle["${randomBytes(3000).toString('hex')}"]`;
  await scan(
    'web',
    ['demo.Needle', long, 'demo.a_b', 'demo.axb'].map((address) => aFinding({ address })),
  );
  await scan('needles', [aFinding({ address: 'demo.other' })]);
  const search = (text: string, more = {}) => listFindings(db, FindingQuery.parse({ search: text, ...more }));
  const found = async (text: string) => (await search(text)).items.map(({ address }) => address).toSorted();

  expect(await found('NEEDLE')).toEqual(['demo.Needle', long, 'demo.other']);
  expect(await found('a_b')).toEqual(['demo.a_b']);
  expect(await search('needle', { limit: 2 })).toMatchObject({ items: { length: 2 }, total: 3 });

  // More than a search looks up beforehand.
  await db.$executeRaw`
    INSERT INTO "Finding" SELECT (jsonb_populate_record(f, jsonb_build_object('id', 1000 + n, 'address', 'demo.needle' || n))).*
    FROM "Finding" f, generate_series(1, 6000) n WHERE address = 'demo.axb'`;
  expect((await search('needle')).total).toBe(6003);
});
