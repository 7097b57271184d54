import { expect, test } from 'vitest';
import { rankConcerns } from './attention.ts';

function concerns({ causes = [], unknown = [], anomalies = [], ...signals }: any) {
  const quiet = {
    shifts: [],
    unrecovered: [],
    canaries: [],
    holds: [],
    staleLocks: [],
    channels: [],
    eventSources: [],
  };
  return rankConcerns({ ...quiet, ...signals, overview: { causes, unknown, anomalies } });
}

const titles = (signals: object) => concerns(signals).map(({ title }) => title);

const group = (cause: string, severity: string, findings: number, worst = [{ id: '1' }]) => ({
  cause,
  severity,
  findings,
  workspaces: 1,
  worst,
});
const version = {
  provider: 'aws',
  affected: ['prod/web'],
  counts: { affected: 1 },
  impact: { severity: 'high', confidence: 'proven', roots: 118, signatures: [] },
};
const shift = { ...version, title: 'The shift', to: '5.84.0', unaffected: [], firstSeen: {} };

test('ranks by severity across kinds', () => {
  const causes = [group('config-change', 'low', 1), group('deleted-outside', 'critical', 2)];
  const unknown = [{ reason: 'state-missing', workspaces: 3, example: {} }];
  expect(titles({ causes, unknown, staleLocks: [{ workspace: 'prod/db' }] })).toEqual([
    'Deleted outside: 2 findings in 1 workspace',
    'Stale lock on prod/db',
    'State missing: 3 workspaces',
    'Unapplied code: 1 finding in 1 workspace',
  ]);
});

test('tells a shift once, not again as its findings and canary', () => {
  const causes = [group('provider-change', 'high', 118)];
  const canaries = ['5.84.0', '5.85.0'].map((tried) => ({ ...version, version: tried, title: tried }));
  expect(titles({ causes, shifts: [shift], canaries })).toEqual(['The shift', '5.85.0']);
});

test('a shift names the workspaces that its canary says are next', () => {
  const canaries = [
    { ...version, version: '5.84.0', affected: ['prod/db', 'prod/web'], counts: { affected: 2 } },
  ];
  expect(concerns({ shifts: [shift], canaries })[0]!.why).toMatch(/in prod\/web\. .* also hit prod\/db\.$/);
});

test('keeps provider changes and followers that nothing else accounts for', () => {
  expect(titles({ causes: [group('provider-change', 'low', 119)], shifts: [shift] })).toHaveLength(2);
  expect(titles({ causes: [group('cascade', 'high', 1)] })).toEqual(['Cascade: 1 finding in 1 workspace']);
});

test('a recovery that failed after its shift resolved has a line for a week', () => {
  const resolved = (daysAgo: number) => ({
    ...shift,
    resolvedAt: new Date(Date.now() - daysAgo * 86_400_000).toISOString(),
  });
  expect(titles({ unrecovered: [resolved(1), resolved(8)] })).toEqual([
    'The recovery from aws 5.84.0 failed its checks',
  ]);
});

test('a channel that works again is no longer said to fail', () => {
  const channels = [{ name: 'slack', failing: false, failed: 1, error: null }];
  expect(concerns({ channels })).toMatchObject([{ severity: 'low', title: '1 message did not reach slack' }]);
});

test('says first that nothing is being scanned', () => {
  const anomalies = [{ anomalies: 1200, worst: { severity: 'high', title: 'Overdue' } }];
  expect(titles({ anomalies, system: { workers: [], problems: [] } })).toEqual([
    'No worker is running',
    'Overdue, and 1,199 more like it',
  ]);
});

test('a stale lock is as severe as its alert, and a source of events that fails has a line', () => {
  const staleLocks = [{ workspace: 'web', severity: 'low' }];
  const eventSources = [{ problem: null }, { problem: 'Grant the read.' }];
  expect(concerns({ staleLocks, eventSources })).toMatchObject([
    { severity: 'medium', title: 'Cloud events are not arriving from 1 source' },
    { severity: 'low', title: 'Stale lock on web' },
  ]);
});
