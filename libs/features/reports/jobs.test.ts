import { expect, test } from 'vitest';
import { Report } from '#contracts/report';
import { renderReport } from '#notify/report-file';
import { startFleet, startReceiver } from '#test/alerting';
import { aFinding, AWS } from '#test/builders';
import { linkedCounts } from '#test/linked-counts';
import { startSlack } from '#test/slack';
import { startSmtp } from '#test/smtp';
import { publishReportsAt, readReport } from './jobs.ts';
import { NewRule } from '#contracts/rule';
import { createRule } from '#features/rules/edit.job';
import { reportMessage } from './announcement.ts';

const BERLIN = { reports: { timezone: 'Europe/Berlin' } };
const at = (address: string, more = {}) => aFinding({ address, ...more });
const [a, b, c] = [at('demo.a'), at('demo.b', { severity: 'high' }), at('demo.c')];
const others = [
  at('demo.noise', { cause: 'representation-only', actionable: false }),
  at('demo.unapplied', { cause: 'config-change' }),
  at('demo.follower', { cause: 'cascade', root: 'demo.b' }),
];

type Step = [time: string, workspace: string, found: ReturnType<typeof at>[] | string];

async function withHistory(settings: object, steps: Step[]) {
  const fleet = await startFleet(settings, steps[0]![0]);
  for (const [time, name, found] of steps) {
    fleet.setClock(time);
    await fleet.scan(name, found, { team: name.split('/')[0]! });
  }
  const read = (week: string, now = '2027-06-01T00:00:00Z', team?: string) =>
    readReport(fleet.context, { week, team }, new Date(now));
  return { ...fleet, read };
}

// In Berlin, 2026-W53 runs from 27 December 23:00 UTC to 3 January 23:00 UTC.
const YEARS_END: Step[] = [
  ['2026-12-21T08:00:00Z', 'data/forgotten', []],
  ['2026-12-22T08:00:00Z', 'web/app', [a]],
  ['2026-12-23T08:00:00Z', 'web/app', []], // a took 24 h
  ['2026-12-27T22:59:00Z', 'data/lake', [c]], // the last minute of W52
  ['2026-12-27T23:00:00Z', 'web/app', [a, b, ...others]], // the first of W53
  ['2026-12-28T01:00:00Z', 'web/app', [b, ...others]], // a took 2 h
  ['2026-12-31T23:00:00Z', 'web/app', [a, b, ...others]],
  ['2027-01-01T09:00:00Z', 'web/app', [b, ...others]], // a took 10 h
  ['2027-01-01T22:59:00Z', 'data/lake', []], // c took 120 h
  ['2027-01-02T10:00:00Z', 'web/cdn', []],
  ['2027-01-03T22:00:00Z', 'web/cdn', 'credentials-expired'],
  ['2027-01-03T23:00:00Z', 'web/app', []], // b took 168 h, and ends in W01
  ['2027-01-05T10:00:00Z', 'web/later', [c]],
];

test("figures across a year's end equal those worked out by hand", async () => {
  const { read } = await withHistory(BERLIN, YEARS_END);
  const report = Report.parse(await read('2026-W53'));
  expect(report).toMatchObject({
    from: '2026-12-27T23:00:00.000Z',
    to: '2027-01-03T23:00:00.000Z',
    complete: true,
    coverage: { workspaces: 4, clean: 1, drifted: 1, pending: 0, unknown: 1, unscanned: 1 },
    previousCoverage: { workspaces: 3, clean: 2, drifted: 1, unknown: 0, unscanned: 0 },
    drift: { opened: 4, resolved: 3, open: 2, medianHours: 10, p90Hours: 120 },
    previousDrift: { week: '2026-W52', opened: 2, resolved: 1, open: 1, medianHours: 24 },
    causes: [
      { cause: 'config-change', opened: 1, resolved: 0, open: 1 },
      { cause: 'out-of-band-change', opened: 3, resolved: 3, open: 1 },
    ],
    oldest: {
      count: 2,
      items: [
        { workspace: 'web/app', address: 'demo.b', owner: 'web', severity: 'high' },
        { address: 'demo.unapplied' },
      ],
    },
    repeatOffenders: { count: 1, items: [{ workspace: 'web/app', address: 'demo.a', times: 3 }] },
    blindSpots: {
      items: [{ workspace: 'web/cdn', reason: 'credentials-expired' }, { workspace: 'data/forgotten' }],
    },
  });
  expect(report.trend.map(({ week }) => week)).toEqual(['2026-W52', '2026-W53']);
  expect(report.teams.items).toMatchObject([
    { team: 'web', workspaces: 2, drifted: 1, unknown: 1 },
    { team: 'data', workspaces: 2, clean: 1, unscanned: 1 },
  ]);
  expect(report.actions[1]!.why).toBe(
    'Drift in web/cdn and 1 more goes unseen. 1 scan failed: credentials expired.',
  );
  expect(report.actions.map(({ title }) => title)).toEqual([
    'Revert or keep 2 changes in web/app (web)',
    'Fix the scans of 2 workspaces',
    'Find what keeps changing demo.a',
  ]);
  expect(await read('2027-W01')).toMatchObject({
    drift: { opened: 1, resolved: 2, open: 1, medianHours: 168 },
    previousDrift: report.drift,
    previousCoverage: report.coverage,
  });
  expect(await read('2026-W53', undefined, 'data')).toMatchObject({
    coverage: { workspaces: 2, clean: 1, unscanned: 1 },
    drift: { opened: 0, resolved: 1, open: 0, medianHours: 120 },
  });
  expect(await read('current', '2027-01-01T00:00:00Z')).toMatchObject({
    week: '2026-W53',
    complete: false,
    drift: { opened: 4, resolved: 1, open: 4 },
  });
});

test('a week with a clock change ends at local midnight, and durations are real hours', async () => {
  const { read } = await withHistory(BERLIN, [
    ['2027-03-27T12:00:00+01:00', 'web/app', [a]],
    ['2027-03-28T12:00:00+02:00', 'web/app', []], // 23 h
    ['2027-03-28T23:59:00+02:00', 'web/app', [b]],
    ['2027-03-29T00:30:00+02:00', 'web/app', [b, c]], // within 168 hours of the week's start
  ]);
  expect(await read('2027-W12')).toMatchObject({
    from: '2027-03-21T23:00:00.000Z',
    to: '2027-03-28T22:00:00.000Z',
    drift: { opened: 2, resolved: 1, open: 1, medianHours: 23 },
  });
  expect((await read('2027-W13')).drift).toMatchObject({ opened: 1, resolved: 0, open: 2 });
});

test('coverage outlasts the scans, and a removed workspace resolves nothing', async () => {
  const { read, db } = await withHistory({}, YEARS_END);
  const before = await read('2026-W53');
  await db.scan.deleteMany();
  expect((await read('2026-W53')).coverage).toEqual(before.coverage);
  await db.workspace.update({ where: { id: 'web-later' }, data: { removedAt: new Date('2027-01-12') } });
  expect((await read('2027-W01')).drift.open).toBe(1);
  expect(await read('2027-W02')).toMatchObject({
    drift: { resolved: 0, open: 0 },
    coverage: { workspaces: 4, clean: 0 },
  });
});

test("shifts, versions, pins, locks and anomalies are as they stood at the week's end, and the team's own", async () => {
  const { read, db } = await withHistory({}, YEARS_END);
  const [earlier, during, later] = ['2026-12-20', '2026-12-30', '2027-01-06'].map((day) => new Date(day)) as [
    Date,
    Date,
    Date,
  ];
  const span = { kind: 'provider', name: AWS, locked: true };
  await db.versionSpan.createMany({
    data: [
      { ...span, workspaceId: 'web-app', version: '5.9.0', since: earlier, until: during },
      { ...span, workspaceId: 'web-app', version: '5.84.0', since: during },
      { ...span, workspaceId: 'data-lake', version: '5.9.0', since: earlier, until: later },
    ],
  });
  const dates = { severityRank: 4, firstSeenAt: during, resolvedAt: later };
  const shift = { ...dates, provider: AWS, summary: {} };
  await db.shift.createMany({
    data: [
      { ...shift, toVersion: '5.84.0', status: 'resolved', title: 'aws 5.84.0' },
      { ...shift, toVersion: '5.85.0', status: 'harmless', title: 'aws 5.85.0' },
    ],
  });
  const anomaly = { ...dates, kind: 'drift-spike', subject: '', nextStep: '', changedAt: during };
  await db.anomaly.createMany({
    data: [
      { ...anomaly, title: 'Of web', workspaceIds: ['web-app'] },
      {
        ...anomaly,
        title: 'Over before',
        workspaceIds: ['web-app'],
        firstSeenAt: earlier,
        resolvedAt: earlier,
      },
    ],
  });
  const pin = { provider: AWS, owner: 'on-call', link: '', summary: '', createdBy: '', createdAt: earlier };
  await db.pin.createMany({
    data: [
      { ...pin, version: '5.9.0', workspaces: ['data/*'], reviewAt: later },
      { ...pin, version: '5.8.0', workspaces: [], reviewAt: new Date('2027-01-12') },
    ],
  });
  const seen = { since: during, firstSeenAt: during, lastSeenAt: later, staleAt: during, endedAt: later };
  await db.lockEpisode.create({
    data: { ...seen, workspaceId: 'data-lake', lockId: '1', who: 'ci', releasable: true },
  });

  expect(await read('2026-W53')).toMatchObject({
    versions: {
      items: [
        {
          versions: [
            { version: '5.84.0', workspaces: 1 },
            { version: '5.9.0', workspaces: 1 },
          ],
        },
      ],
    },
    shifts: { count: 1, items: [{ title: 'aws 5.84.0', severity: 'critical', resolvedAt: null }] },
    anomalies: { count: 1, items: [{ title: 'Of web', resolvedAt: null }] },
    pinsDue: { count: 1, items: [{ version: '5.9.0', canGo: false }] },
    locks: { count: 1, items: [{ workspace: 'data/lake', who: 'ci', stale: true, endedAt: null }] },
  });
  const web = await read('2026-W53', undefined, 'web');
  expect([web.anomalies.count, web.pinsDue.count, web.locks.count]).toEqual([1, 0, 0]);
});

test('each week is published once at its local time, and missed weeks are made up', async () => {
  const { webhook, titles } = await startReceiver();
  const { context, db, setClock, pass } = await withHistory(
    {
      reports: { timezone: 'Europe/Berlin', teams: { web: { timezone: 'America/New_York' } } },
      notifications: [
        { webhook: webhook('all') },
        { webhook: webhook('web'), match: { team: 'web' } },
        { webhook: webhook('pager'), match: { severity: 'critical' } },
      ],
    },
    [['2026-12-29T08:00:00Z', 'web/app', []]],
  );
  const publishedBy = async (time: string) => {
    setClock(time);
    await Promise.all([1, 2].map(() => publishReportsAt(context, new Date(time))));
    await pass(0);
    return ['all', 'web', 'pager'].map((path) => titles(path).length);
  };
  expect(await publishedBy('2027-01-04T07:59:59Z')).toEqual([0, 0, 0]);
  expect(await publishedBy('2027-01-04T08:00:00Z')).toEqual([1, 0, 0]);
  expect(await publishedBy('2027-01-04T14:00:00Z')).toEqual([1, 1, 0]);
  expect(await publishedBy('2027-01-20T00:00:00Z')).toEqual([3, 3, 0]);
  expect(await publishedBy('2027-01-21T00:00:00Z')).toEqual([3, 3, 0]);
  expect(titles('web')).toEqual(
    ['2026-W53', '2027-W01', '2027-W02'].map((week) => `Drift report ${week} for web`),
  );
  expect(await db.weeklyReport.count()).toBe(6);

  // A clock that jumps a year and comes back must not silence the weeks between.
  await publishedBy('2028-01-21T00:00:00Z');
  await publishedBy('2027-01-26T00:00:00Z');
  expect(titles('all').at(-1)).toBe('Drift report 2027-W03');
});

test('the report is posted to Slack, and mailed without scripts beside the whole page', async () => {
  const [slack, smtp] = [await startSlack(), await startSmtp()];
  const match = { kind: 'report' };
  const notifications = [
    { slack: slack.webhook(), match },
    { email: smtp.settings, match },
  ];
  const { context, pass, now } = await withHistory({ notifications }, [
    ['2026-12-29T08:00:00Z', 'web/app', [b]],
    ['2027-01-04T09:00:00Z', 'web/app', [b]],
  ]);
  await publishReportsAt(context, now());
  await pass();
  expect(slack.posts.map(({ title }) => title)).toEqual(['Drift report 2026-W53']);
  expect(slack.posts[0]!.text).toContain('/findings?report=2026-W53&amp;counted=opened|Findings opened: 1>');
  const { html, text, attachments } = smtp.mails[0]!;
  for (const body of [html, text, slack.posts[0]!.text])
    expect(body).toContain('Revert or keep 1 change in web/app');
  expect(html).not.toMatch(/<script|<canvas|<img|<style/);
  expect(attachments).toMatchObject([{ filename: 'drift-2026-W53.html', mimeType: 'text/html' }]);
});

test('a second finding on a resource that is still drifted has not come back', async () => {
  const { read } = await withHistory({}, [
    ['2026-12-29T08:00:00Z', 'web/app', [a]],
    ['2026-12-30T08:00:00Z', 'web/app', [a, { ...a, cause: 'undeclared', attributes: ['rule'] }]],
  ]);
  expect(await read('2026-W53')).toMatchObject({ drift: { open: 2 }, repeatOffenders: { count: 0 } });
});

test('names stay text in every format', async () => {
  const address = '=cmd|"/c x"!A1</script><img src=x>[a](b)';
  const { read } = await withHistory({}, [['2026-12-29T08:00:00Z', '@team/app', [at(address)]]]);
  const report = await read('2026-W53');
  const [html, md, csv] = await Promise.all(
    (['html', 'md', 'csv'] as const).map((format) => renderReport(report, format, null)),
  );
  expect(html).not.toContain('<img');
  expect(md).toContain(String.raw`| =cmd\|"/c x"!A1\</script\>\<img src=x\>\[a\](b) (@team/app) |`);
  expect(csv).toContain(`"oldest","'=cmd|""/c x""!A1</script><img src=x>[a](b)","'@team/app","'@team"`);
  expect(csv).not.toMatch(/(^|,)"?[=@+]/m);
});

test('says who changed a resource in every format', async () => {
  const { read, context } = await withHistory({}, [['2026-12-29T08:00:00Z', 'web/app', [a]]]);
  await context.db.finding.updateMany({ data: { attribution: { actor: 'on-call through the console' } } });
  const report = await read('2026-W53');
  for (const format of ['html', 'md', 'csv'] as const)
    expect(await renderReport(report, format, null)).toContain('on-call through the console');
});

test('a week with no scan reads as not watched in every format, and is no basis for the next', async () => {
  const { read } = await withHistory({}, [
    ['2026-12-22T08:00:00Z', 'web/app', []],
    ['2027-01-05T08:00:00Z', 'web/app', []],
  ]);
  for (const week of ['2026-W50', '2026-W53']) {
    const report = await read(week);
    expect(report.watched).toBe(false);
    const texts = [
      await renderReport(report, 'md', null),
      await renderReport(report, 'html', null),
      JSON.stringify(reportMessage(report)),
    ];
    for (const text of texts)
      expect([text.includes('Not watched'), text.includes('Nothing needs doing')]).toEqual([true, false]);
  }
  expect(await renderReport(await read('2027-W01'), 'md', null)).not.toContain('against');
});

test('a workspace whose drift a rule ignores is no longer drifted, scanned since or not', async () => {
  const { read, context } = await withHistory({}, [
    ['2026-12-29T08:00:00Z', 'web/app', [a]],
    ['2026-12-29T08:00:00Z', 'web/cdn', [a]],
    ['2027-01-05T08:00:00Z', 'web/cdn', [a]],
  ]);
  await createRule(
    context,
    NewRule.parse({ reason: 'Known', owner: 'web', expiresAt: '2099-01-01' }),
    'on-call',
  );
  expect(await read('2026-W53')).toMatchObject({ coverage: { clean: 2, drifted: 0 }, drift: { open: 0 } });
});

test('the things to do lead with an exposure, and each link lists exactly what was counted', async () => {
  const exposure = at('demo.open', {
    severity: 'high',
    harm: 'exposure',
    warnings: ['It is open to the world.'],
  });
  const { read, db, context, scan, setClock, now } = await withHistory({}, [
    ['2026-12-29T08:00:00Z', 'data/lake', [a]],
  ]);
  for (const name of ['one', 'two', 'three'])
    await scan(`web/${name}`, [a, b], { team: 'web', account: 'main' });
  await scan('web/zone', [exposure], { team: 'web', account: 'edge', environment: 'production' });
  setClock('2027-01-05T08:00:00Z');
  await scan('web/one', [c], { team: 'web' });

  const report = await read('2026-W53', undefined, 'web');
  expect(report.actions.map(({ path }) => path)).toEqual(
    ['zone', 'one', 'three', 'two'].map((name) => `/workspaces/web-${name}`),
  );
  expect(report.actions[0]!.why).toContain('It is open to the world.');
  const fleetReport = await read('2026-W53');
  async function expectLinksToHold() {
    const links = await linkedCounts(context, report, now());
    expect(links.map(({ count }) => count).join(' ')).toBe('7 0 7 4 7 7 3 3 6 1 1 1 3 3 6 1 1 1');
    for (const { link, count, total } of [...links, ...(await linkedCounts(context, fleetReport, now()))])
      expect(total, link).toBe(count);
  }
  await expectLinksToHold();

  // Once it is sent, what people then do about it changes neither its numbers nor their lists.
  await publishReportsAt(context, now());
  await db.finding.updateMany({ data: { snoozedUntil: new Date('2099') } });
  await createRule(
    context,
    NewRule.parse({ reason: 'Known', owner: 'web', expiresAt: '2099-01-01' }),
    'on-call',
  );
  await db.workspace.update({ where: { id: 'web-two' }, data: { removedAt: now() } });
  await expectLinksToHold();
});
