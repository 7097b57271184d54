import { describe, expect, test } from 'vitest';
import type { Result } from '#contracts/result';
import { analyseSketch, codeOf, verdicts, type Sketch } from '#test/plans';

const UPGRADE = {
  previousProviders: { 'registry.terraform.io/hashicorp/acme': '1.0.0' },
  providers: { 'registry.terraform.io/hashicorp/acme': '2.0.0' },
};

function drifted(
  state: Record<string, unknown>,
  cloud: Record<string, unknown>,
  address = 'acme_thing.a',
): Sketch {
  return { address, state: { id: 'id-1', ...state }, cloud };
}

function policy(principals: string[], action: string | string[] = 's3:GetObject'): string {
  return JSON.stringify({ Statement: [{ Effect: 'Allow', Principal: { AWS: principals }, Action: action }] });
}

function nextScan(earlier: Result, stateChanged = false) {
  return {
    history: {
      openFindings: earlier.findings,
      inventory: [],
      providers: {},
      inputsChanged: false,
      stateChanged,
    },
  };
}

test.each([
  ['null tags become {}', null, {}, 'representation-only x'],
  ['null becomes ""', null, '', 'representation-only x'],
  ['a first tag appears', null, { Team: 'a' }, 'out-of-band-change! x'],
  ['a tag with no value appears', {}, { Team: '' }, 'out-of-band-change! x'],
  [
    'principals come back in another order',
    policy(['a', 'b']),
    policy(['b', 'a'], ['s3:GetObject']),
    'representation-only x',
  ],
  ['a principal is added', policy(['a']), policy(['b', 'a']), 'out-of-band-change! x'],
  ['a list is reordered', ['a', 'b'], ['b', 'a'], 'out-of-band-change! x'],
  [
    'a list inside other JSON is reordered',
    '{"run":["a","b"]}',
    '{"run":["b","a"]}',
    'out-of-band-change! x',
  ],
  ['a switch is turned off', true, false, 'out-of-band-change! x'],
  ['an attribute is newly filled', null, 'eu', 'provider-change x'],
  ['an id is read as an ARN', 'sub-1', 'arn:aws:ec2:eu:1:subnet/sub-1', 'provider-change x'],
  ['an id is read as the ARN of another', 'sub-1', 'arn:aws:ec2:eu:1:subnet/sub-2', 'out-of-band-change! x'],
])('%s', (_name, before, after, expected) => {
  expect(verdicts(analyseSketch([drifted({ x: before }, { x: after })]))).toEqual([expected]);
});

test('across an upgrade a filled scalar is the provider, {} is noise, and a real change stays apart', () => {
  const sketch = drifted({ zone: null, tags: null, size: 1 }, { zone: '', tags: {}, size: 2 });
  expect(verdicts(analyseSketch([{ ...sketch, plan: { size: 1 } }], UPGRADE))).toEqual([
    'out-of-band-change! size',
    'provider-change zone',
    'representation-only tags',
  ]);
});

test('a filled value that the apply would clear was set by hand', () => {
  const sketch = { ...drifted({ note: null }, { note: 'debug' }), plan: { note: null } };
  expect(verdicts(analyseSketch([sketch], UPGRADE))).toEqual(['out-of-band-change! note']);
});

test('one change on every resource of a type is the provider only after an upgrade', () => {
  const all = [1, 2, 3].map((n) => ({
    ...drifted({ tier: 'a' }, { tier: 'b' }, `acme_thing.n${n}`),
    sets: { tier: [] },
    plan: { tier: 'a' },
  }));
  expect(verdicts(analyseSketch(all, UPGRADE), 'acme_thing.n1')).toEqual(['provider-change! tier']);
  expect(verdicts(analyseSketch(all), 'acme_thing.n1')).toEqual(['out-of-band-change! tier']);
});

test('drift and an edit of the same attribute are two findings', () => {
  const sketch = { ...drifted({ size: 1 }, { size: 2 }), plan: { size: 3 }, sets: { size: [] } };
  expect(verdicts(analyseSketch([sketch]))).toEqual(['out-of-band-change! size', 'config-change! size']);
});

test.each([
  ['aws_db_instance', { storage_encrypted: true }, { storage_encrypted: false }, 'exposure'],
  ['aws_db_instance', { publicly_accessible: false }, { publicly_accessible: true }, 'exposure'],
  ['aws_db_instance', { publicly_accessible: true }, { publicly_accessible: false }, null],
  ['aws_lb', { access_logs: [{ enabled: true }] }, { access_logs: [] }, 'exposure'],
  [
    'google_compute_firewall',
    { source_ranges: ['10.0.0.0/8'] },
    { source_ranges: ['0.0.0.0/0'] },
    'exposure',
  ],
  [
    'azurerm_storage_account',
    { https_traffic_only_enabled: true },
    { https_traffic_only_enabled: false },
    'exposure',
  ],
  ['acme_thing', { policy: policy(['a']) }, { policy: policy(['a', '*']) }, 'exposure'],
  ['acme_thing', { policy: policy(['a'], 's3:*') }, { policy: policy(['a']) }, null],
])('%s from %j to %j is harm %s', (type, state, cloud, harm) => {
  expect(analyseSketch([drifted(state, cloud, `${type}.a`)]).findings).toMatchObject([
    { harm, actionable: true },
  ]);
});

describe('mirrors, for a type that Driftline does not know', () => {
  const rule = (port: number, ranges: string[]) => ({ port, ranges, note: '' });
  const child = (port: number, range: string, more = {}): Sketch => ({
    address: `acme_firewall_rule.p${port}_${range}`,
    state: { id: `r-${port}-${range}`, firewall_id: 'id-1', direction: 'inbound', port, range, ...more },
  });
  const parent = (...rules: unknown[]) => drifted({ inbound: [] }, { inbound: rules }, 'acme_firewall.a');

  test.each([
    ['every entry has a child', [parent(rule(443, ['a'])), child(443, 'a')], false],
    [
      'children are merged into one entry',
      [parent(rule(443, ['a', 'b'])), child(443, 'a'), child(443, 'b')],
      false,
    ],
    ['one entry has no child', [parent(rule(443, ['a']), rule(22, ['a'])), child(443, 'a')], true],
    ['an entry has an extra range', [parent(rule(443, ['a', 'b'])), child(443, 'a')], true],
    ['an entry mixes two children', [parent(rule(22, ['a'])), child(443, 'a'), child(22, 'b')], true],
    [
      'the child belongs to another parent',
      [parent(rule(443, ['a'])), child(443, 'a', { firewall_id: 'id-2' })],
      true,
    ],
    [
      'the child is for the other direction',
      [parent(rule(443, ['a'])), child(443, 'a', { direction: 'outbound' })],
      true,
    ],
    [
      'the child only lets this parent in elsewhere',
      [parent(rule(443, ['a'])), child(443, 'a', { firewall_id: 'id-2', source_firewall_id: 'id-1' })],
      true,
    ],
  ])('%s', (_name, sketches, actionable) => {
    expect(analyseSketch(sketches).findings).toMatchObject([{ address: 'acme_firewall.a', actionable }]);
  });

  test('two resources that drift together do not excuse each other', () => {
    const result = analyseSketch([
      drifted({ address: '' }, { address: '192.0.2.10' }, 'acme_server.a'),
      {
        address: 'acme_server_address.a',
        state: { id: 'x', server: 'id-1', address: '' },
        cloud: { address: '192.0.2.10' },
      },
    ]);
    expect(result.findings.map(({ actionable }) => actionable)).toEqual([true, true]);
  });
});

describe('under ignore_changes', () => {
  const type = 'aws_autoscaling_group';
  const ignoring = (entries: string) => ({
    code: codeOf(`resource "${type}" "a" {\n lifecycle {\n ignore_changes = ${entries}\n }\n}`),
  });
  const severityOf = (state: any, cloud: any, entries?: string) =>
    analyseSketch([drifted(state, cloud, `${type}.a`)], entries ? ignoring(entries) : {}).findings[0]
      ?.severity;

  test('capacity is informational, with or without the code', () => {
    for (const entries of ['[desired_capacity]', 'all', undefined]) {
      expect(severityOf({ desired_capacity: 2 }, { desired_capacity: 5 }, entries)).toBe('info');
    }
  });

  test('a removed Owner tag and an opened port are not', () => {
    expect(severityOf({ tags: { Owner: 'a' } }, { tags: {} }, '[tags]')).toBe('medium');
    expect(severityOf({ ingress: [] }, { ingress: [{ from_port: 22 }] }, '[ingress]')).toBe('high');
  });

  test('capacity that the apply would reset is not', () => {
    const sketch = {
      ...drifted({ desired_capacity: 2 }, { desired_capacity: 5 }, `${type}.a`),
      plan: { desired_capacity: 2 },
    };
    expect(analyseSketch([sketch]).status).toBe('drifted');
  });
});

describe('values that keep changing', () => {
  test('a read-only timestamp is one stable finding with an ignore rule', () => {
    const scan = (time: string) => analyseSketch([drifted({ seen: '2027-01-01T00:00:00Z' }, { seen: time })]);
    const first = scan('2027-01-02T00:00:00Z');
    expect(scan('2027-01-03T00:00:00Z')).toEqual(first);
    expect(first.findings).toMatchObject([{ actionable: false, fixes: [{ kind: 'ignore' }] }]);
  });

  test.each([
    ['acme_thing', { bytes: 1_073_741_824 }, { bytes: 1_610_612_736 }],
    ['aws_s3_object', { etag: 'a' }, { etag: 'b' }],
    ['aws_ssm_parameter', { value_wo_version: 1, version: 1 }, { version: 2 }],
  ])('%s %j is no bookkeeping', (type, state, cloud) => {
    expect(analyseSketch([drifted(state, cloud, `${type}.a`)]).status).toBe('drifted');
  });

  test('an expiry date that moves is real', () => {
    expect(analyseSketch([drifted({ expires_at: '2027-01-01' }, { expires_at: '2037-01-01' })]).status).toBe(
      'drifted',
    );
  });

  test('a tag flaps at its third value, and only that key is offered for ignoring', () => {
    const scan = (build: string, input = {}) =>
      analyseSketch([drifted({ tags: { Build: 'a', Owner: 'x' } }, { tags: { Build: build } })], input);
    const ignores = ({ findings }: Result) => findings[0]?.fixes.filter(({ kind }) => kind === 'ignore');
    const second = scan('c', nextScan(scan('b')));
    expect(ignores(second)).toEqual([]);
    expect(ignores(scan('d', nextScan(second)))).toMatchObject([
      { code: 'ignore_changes = [tags["Build"]]' },
    ]);
  });
});

describe('after a refresh-only apply', () => {
  const open = [{ from_port: 22, cidr_blocks: ['0.0.0.0/0'] }];
  const group = (ingress: unknown[]): Sketch => ({
    address: 'aws_security_group.a',
    state: { id: 'sg-1', ingress },
  });
  const found = analyseSketch([{ ...group([]), cloud: { ingress: open } }]);
  const absorbed = analyseSketch([group(open)], nextScan(found, true));

  test('an opened port that no plan shows any more stays open, scan after scan', () => {
    expect(absorbed.findings).toMatchObject([{ absorbed: true, harm: 'exposure', nextApply: 'leaves' }]);
    expect(analyseSketch([group(open)], nextScan(absorbed))).toEqual(absorbed);
  });

  test('it ends when the port is closed, or declared', () => {
    const rule = {
      address: 'aws_security_group_rule.a',
      state: { security_group_id: 'sg-1', type: 'ingress', ...open[0] },
    };
    expect(analyseSketch([{ ...group(open), cloud: { ingress: [] } }], nextScan(absorbed)).status).toBe(
      'clean',
    );
    expect(analyseSketch([group(open), rule], nextScan(absorbed, true)).status).toBe('clean');
  });
});

test('an object made again under the same name is a look-alike', () => {
  const sketch = drifted({ unique_id: 'AROA1' }, { unique_id: 'AROA2' }, 'aws_iam_role.a');
  expect(analyseSketch([sketch]).findings).toMatchObject([{ pattern: 'look-alike', severity: 'high' }]);
});

test('a rule that is gone from a group with dynamic blocks is real, even in a refresh-only plan', () => {
  const sketch = drifted({ ingress: [{ from_port: 80 }] }, { ingress: [] }, 'aws_security_group.a');
  expect(analyseSketch([sketch], {}, { resource_changes: [] }).status).toBe('drifted');
});

test('thousands of new entries in one list are one change', () => {
  const ranges = Array.from({ length: 10_000 }, (_, n) => `range-${n}`);
  const { findings } = analyseSketch([{ ...drifted({ ranges: [] }, { ranges }), plan: { ranges: [] } }]);
  expect(findings).toMatchObject([
    { cause: 'out-of-band-change', diff: [{ path: 'ranges' }, { path: 'ranges' }] },
  ]);
});

test('an attached volume is a mirror, and one attached by hand beside it is not', () => {
  const device = (volume_id: string) => ({
    volume_id,
    device_name: '/dev/sdf',
    volume_size: 10,
    volume_type: 'gp3',
  });
  const { findings } = analyseSketch([
    drifted(
      { ebs_block_device: [] },
      { ebs_block_device: [device('vol-1'), device('vol-2')] },
      'aws_instance.a',
    ),
    { address: 'aws_volume_attachment.a', state: { instance_id: 'id-1', volume_id: 'vol-1' } },
  ]);
  expect(findings).toMatchObject([{ actionable: true, diff: [{ after: { volume_id: 'vol-2' } }] }]);
});

test.each([
  ['an edit', { plan: { size: 2, enabled: null } }],
  ['a value that is not known yet', { plan: { enabled: null }, change: { after_unknown: { size: true } } }],
])('a false that is cleared beside %s is still noise', (_name, update) => {
  const sketch = {
    ...drifted({ size: 1, enabled: null }, { enabled: false }),
    sets: { size: [] },
    ...update,
  };
  expect(verdicts(analyseSketch([sketch]))).toEqual(['config-change! size', 'representation-only enabled']);
});

test('a subnet in its network may gain what a managed association holds, and nothing else', () => {
  const subnets = (security_group: string) => ({ subnet: [{ id: 'subnet-1', security_group }] });
  const statusWith = (group: string) =>
    analyseSketch([
      drifted({ name: 'main', ...subnets('') }, subnets(group), 'azurerm_virtual_network.a'),
      { address: 'azurerm_subnet.a', state: { id: 'subnet-1', virtual_network_name: 'main' } },
      {
        address: 'azurerm_subnet_network_security_group_association.a',
        state: { id: 'link', subnet_id: 'subnet-1', network_security_group_id: 'group-1' },
      },
    ]).status;
  expect(['group-1', 'group-2'].map(statusWith)).toEqual(['clean', 'drifted']);
});

test('in a refresh-only plan, an upgrade does not excuse a value that one resource of several gains', () => {
  const sketches = [
    drifted({ note: null }, { note: 'debug' }),
    { address: 'acme_thing.b', state: { id: 'id-2', note: null } },
  ];
  expect(analyseSketch(sketches, UPGRADE, { resource_changes: [] }).status).toBe('drifted');
});
