import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { accountNames } from '#features/inventory/queries';
import { saveChanges, saveDay, saveLists } from '#features/inventory/store';
import { renderReport } from '#notify/report-file';
import { packagePath } from '#system/package-root';
import { startFleet } from '#test/alerting';
import { aFinding, AWS } from '#test/builders';
import { linkedCounts } from '#test/linked-counts';
import { publishReportsAt, readReport } from './jobs.ts';

const at = (address: string) => aFinding({ address });
const [a, b, c] = [at('demo.a'), at('demo.b'), at('demo.c')];

async function firstScanned(time: string, found: (typeof a)[]) {
  const fleet = await startFleet({}, time);
  await fleet.scan('web/app', found, { team: 'web' });
  return { ...fleet, read: (week: string) => readReport(fleet.context, { week }, new Date('2027-06-01')) };
}

test("last week's figures, snoozes, versions, objects and rows with no account link to what they counted", async () => {
  const { read, db, context, scan, setClock, now } = await firstScanned('2026-12-29T08:00:00Z', [a, b, c]);
  const scope = { account: '111', region: 'here' };
  async function list(time: string, ...names: string[]) {
    const rest = {
      type: 'demo',
      arn: null,
      identity: null,
      owner: null,
      note: null,
      madeBy: null,
      absentAt: null,
    };
    const flags = { workspaceId: null, address: null, grantsAccess: false, actionable: true, backlog: false };
    const found = names.map((name) => ({
      before: null,
      after: {
        ...rest,
        ...flags,
        name,
        objectId: name,
        status: 'unmanaged' as const,
        severityRank: 2,
        firstSeenAt: now(),
      },
    }));
    await saveChanges(db, scope, found);
    await saveLists(db, scope, [{ type: 'demo', failure: null }], new Date(time));
    await saveDay(db, scope.account, new Date(time));
  }
  async function sendAt(time: string) {
    setClock(time);
    await publishReportsAt(context, now());
  }
  await list('2027-01-02', 'one', 'two');
  await sendAt('2027-01-04T09:00:00Z');
  await db.finding.updateMany({ where: { address: 'demo.a' }, data: { snoozedUntil: new Date('2099') } });
  await scan('web/app', [a, b]);
  await scan('web/cdn', [b], { account: 'edge' });
  await db.versionSpan.create({
    data: {
      kind: 'provider',
      name: AWS,
      locked: true,
      workspaceId: 'web-cdn',
      version: '5.9.0',
      since: now(),
    },
  });
  await db.workspaceIndex.create({
    data: {
      ...{ workspaceId: 'web-cdn', digest: '', stateMark: '', changedAt: now() },
      scopes: {
        create: [9, 1].map((objects) => ({
          provider: AWS,
          service: 's3',
          account: objects > 1 ? '111' : '222',
          objects,
        })),
      },
    },
  });
  // The nightly list comes between the week's end and its report.
  await list('2027-01-11T03:00:00Z', 'three');
  await sendAt('2027-01-11T09:00:00Z');

  const report = await read('2027-W01');
  expect(report).toMatchObject({
    previousDrift: (await read('2026-W53')).drift,
    snoozed: 1,
    inventory: [{ name: 'edge', unmanaged: 3, unmanagedBefore: 2 }],
  });
  expect(await accountNames(db)).toEqual({ 111: 'edge' });
  async function expectLinksToHold() {
    const links = await linkedCounts(context, report, now());
    for (const { link, count, total } of links) expect(total, link).toBe(count);
    for (const part of [
      'W53&counted=open)',
      'snoozed',
      'account%3A)',
      'provider%3A',
      'W01&account',
      'W53&account',
    ])
      expect(links.map(({ link }) => link).join()).toContain(part);
  }
  await expectLinksToHold();
  const { counted } = await db.weeklyReport.findFirstOrThrow({ where: { week: '2027-W01', team: '' } });
  const {
    findings: { snoozed: _, ...findings },
    workspaces,
  } = counted as any;
  const keep = (rows: any) =>
    db.weeklyReport.updateMany({ where: { week: '2027-W01', team: '' }, data: { counted: rows } });
  // An older report has fewer rows. The rest come from history, but for objects, to which it has no link.
  await keep({ findings, workspaces });
  for (const { link, count, total } of await linkedCounts(context, report, now()))
    expect(total, link).toBe(link.includes('W01&account') ? 0 : count);
  await keep(counted);

  await db.finding.updateMany({ data: { snoozedUntil: null } });
  await db.workspace.updateMany({ data: { account: 'moved' } });
  await db.versionSpan.deleteMany();
  await db.inventoryObject.updateMany({ where: { name: 'one' }, data: { status: 'managed' } });
  await list('2027-01-12', 'four', 'five');
  await expectLinksToHold();
});

test('a report that release 0.1.0 made opens whole, and gives the next one its last week', async () => {
  const file = packagePath('test', 'fixtures', 'releases', '0.1.0.report.json');
  const old = JSON.parse(readFileSync(file, 'utf8'));
  const { read, db } = await firstScanned('2027-01-05T08:00:00Z', [a]);
  await db.weeklyReport.create({ data: { week: old.week, team: '', report: old } });
  const report = await read(old.week);
  expect(report).toMatchObject({ ...old, watched: true });
  for (const format of ['html', 'md', 'csv'] as const)
    expect(await renderReport(report, format, '')).toContain('production/storage');
  expect(await read('2027-W01')).toMatchObject({ previousDrift: old.drift, previousCoverage: old.coverage });
});
