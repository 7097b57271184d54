import { expect, test } from 'vitest';
import { rankConcerns } from './attention.ts';

const NOW = Date.parse('2027-01-01T12:00:00Z');

function titles({ causes = [], unknown = [], ...signals }: any) {
  const quiet = {
    shifts: [],
    canaries: [],
    holds: [],
    staleLocks: [],
    anomalies: [],
    problems: [],
    channels: [],
  };
  return rankConcerns({ ...quiet, ...signals, overview: { causes, unknown } }, NOW).map(({ title }) => title);
}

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
const shift = { ...version, title: 'The shift', to: '5.84.0', firstSeen: {} };

test('ranks by severity across kinds', () => {
  const causes = [group('config-change', 'low', 1), group('deleted-outside', 'critical', 2)];
  const unknown = [{ reason: 'state-missing', workspaces: 3, example: {} }];
  expect(titles({ causes, unknown, staleLocks: [{ workspace: 'prod/db' }] })).toEqual([
    'Deleted outside: 2 resources in 1 workspace',
    'Stale lock on prod/db',
    'State missing: 3 workspaces',
    'Unapplied code: 1 resource in 1 workspace',
  ]);
});

test('tells a shift once, not again as its findings, followers and canary', () => {
  const causes = [group('provider-change', 'high', 118), group('cascade', 'high', 96)];
  const canaries = ['5.84.0', '5.85.0'].map((tried) => ({ ...version, version: tried, title: tried }));
  expect(titles({ causes, shifts: [shift], canaries })).toEqual(['The shift', '5.85.0']);
});

test('keeps provider changes and followers that nothing else accounts for', () => {
  expect(titles({ causes: [group('provider-change', 'low', 119)], shifts: [shift] })).toHaveLength(2);
  expect(titles({ causes: [group('cascade', 'high', 1)] })).toEqual(['Cascade: 1 resource in 1 workspace']);
});

test('leaves out what is snoozed, until it wakes', () => {
  const anomalies = [
    { kind: 'drift-spike', severity: 'high', title: 'Asleep', snoozedUntil: '2027-01-02T00:00:00Z' },
    { kind: 'new-lineage', severity: 'high', title: 'Awake', snoozedUntil: '2027-01-01T00:00:00Z' },
  ];
  expect(titles({ anomalies, causes: [group('unexplained', 'high', 4, [])] })).toEqual(['Awake']);
});
