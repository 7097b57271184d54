import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyseSketch, codeOf, replacedFor, verdicts, type Sketch } from '#test/plans';
import { groupFindings } from './groups.ts';

const thing = (address: string, more: Partial<Sketch> = {}): Sketch => ({
  address,
  state: { id: `id-${address}` },
  ...more,
});
const destroyed = (address: string, state = {}) =>
  thing(address, { state: { id: address, ...state }, actions: ['delete'] });

test.each<[string, Partial<Sketch>, object]>([
  ['an import', { change: { importing: { id: 'x' } } }, { pattern: 'import', nextApply: 'leaves' }],
  ['a forget', { actions: ['forget'] }, { pattern: 'forget', nextApply: 'leaves', harm: null }],
  ['a forget and create', { actions: ['forget', 'create'] }, { nextApply: 'replaces' }],
  [
    'a deposed object',
    { actions: ['delete'], entry: { deposed: 'ab12' } },
    { pattern: 'deposed', nextApply: 'destroys' },
  ],
  [
    'a tainted object',
    { actions: ['delete', 'create'], entry: { action_reason: 'replace_because_tainted' } },
    { pattern: 'tainted' },
  ],
  [
    'an unfamiliar reason',
    { actions: ['delete'], entry: { action_reason: 'new' } },
    { cause: 'unexplained', severity: 'high' },
  ],
  [
    'an unfamiliar action',
    { actions: ['teleport'] },
    { cause: 'unexplained', severity: 'high', nextApply: 'unknown' },
  ],
])('%s is reported', (_name, sketch, expected) => {
  expect(analyseSketch([thing('acme_thing.a', sketch)]).findings).toMatchObject([
    { ...expected, actionable: true },
  ]);
});

test('a deferred change is listed, and makes the plan unknown', () => {
  const change = { address: 'acme_thing.a[*]', type: 'acme_thing', change: { actions: ['create'] } };
  const result = analyseSketch(
    [],
    {},
    { deferred_changes: [{ reason: 'instance_count_unknown', resource_change: change }] },
  );
  expect(result).toMatchObject({ status: 'unknown', reason: 'plan-incomplete' });
  expect(result.findings).toContainEqual(
    expect.objectContaining({ pattern: 'deferred', nextApply: 'unknown' }),
  );
});

test('no action is ever dropped, and none that destroys is passed as noise', () => {
  const values = fc.dictionary(
    fc.constantFrom('a', 'tags', 'tags_all', 'etag'),
    fc.constantFrom<unknown>(null, '', 0, 'x', [], {}, { k: 'v' }, [{ k: 1 }]),
  );
  const actions = fc.constantFrom(
    ['update'],
    ['delete'],
    ['delete', 'create'],
    ['create', 'delete'],
    ['forget'],
    ['other'],
  );
  const forcing = fc.constantFrom([], [['a']]);
  fc.assert(
    fc.property(values, values, values, actions, forcing, (state, cloud, plan, chosen, replace_paths) => {
      const { findings } = analyseSketch([
        { address: 'acme_thing.a', state, cloud, plan, actions: chosen, change: { replace_paths } },
      ]);
      const destructive = findings.filter(
        ({ actionable, nextApply }) => actionable && /destroys|replaces/.test(nextApply),
      );
      expect(findings).not.toEqual([]);
      expect(destructive.length > 0).toBe(chosen.includes('delete'));
    }),
    { numRuns: 200 },
  );
});

test('ranks data loss, then traffic, then exposure, then the rest; an unknown type is not safe', () => {
  const { findings } = analyseSketch([
    destroyed('terraform_data.a'),
    destroyed('acme_unknown.a'),
    destroyed('aws_cloudtrail.a'),
    destroyed('google_compute_route.a'),
    destroyed('azurerm_managed_disk.a'),
  ]);
  expect(findings.map(({ severity, harm }) => `${severity} ${harm}`)).toEqual([
    'critical data-loss',
    'high traffic',
    'high exposure',
    'high null',
    'medium null',
  ]);
});

test('a type is stateful by a tag, by the knowledge of the user, or by the protection that this change removes', () => {
  const harmOf = (state = {}, input = {}) =>
    analyseSketch([destroyed('acme_disk.a', state)], input).findings[0]?.harm;
  const baseCode = codeOf('resource "acme_disk" "a" {\n lifecycle {\n prevent_destroy = true\n }\n}');
  expect([
    harmOf(),
    harmOf({ tags: { Stateful: 'true' } }),
    harmOf({}, { resourceTypes: { stateful: ['acme_d*'] } }),
    harmOf({}, { baseCode }),
  ]).toEqual([null, 'data-loss', 'data-loss', 'data-loss']);
});

test('a replaced volume is told what is interrupted, and to protect itself', () => {
  const volume = {
    address: 'aws_ebs_volume.a',
    state: { zone: 'a' },
    plan: { zone: 'b' },
    ...replacedFor('zone'),
  };
  const [finding] = analyseSketch([volume], { code: codeOf('\nresource "aws_ebs_volume" "a" {}') }).findings;
  expect(finding?.warnings.join()).toContain('create_before_destroy is not set');
  expect(finding?.fixes.at(-1)).toMatchObject({ kind: 'protect', location: { file: 'main.tf', line: 2 } });
});

test('a deleted block is offered a removed block', () => {
  expect(analyseSketch([destroyed('aws_ebs_volume.a[0]')]).findings[0]?.fixes.at(-1)?.code).toContain(
    'from = aws_ebs_volume.a\n',
  );
});

test('a chain of followers has one root, and is pending with it', () => {
  const follower = (name: string, of: string): Sketch => ({
    address: `acme_${name}.a`,
    state: { id: name, parent: of },
    sets: { parent: [`acme_${of}.a.id`] },
    ...replacedFor('parent', true),
  });
  const root = {
    address: 'acme_net.a',
    state: { id: 'net', cidr: 'a' },
    plan: { cidr: 'b' },
    ...replacedFor('cidr'),
  };
  const result = analyseSketch([follower('server', 'subnet'), follower('subnet', 'net'), root]);
  expect(result.findings.map((finding) => finding.root)).toEqual([null, 'acme_net.a', 'acme_net.a']);
  expect(result.status).toBe('pending');
});

test('an attribute that is pointed at a new resource is an edit, not a cascade', () => {
  const server = thing('acme_server.a', {
    state: { id: 's', net: 'old' },
    sets: { net: ['acme_net.b.id'] },
    ...replacedFor('net', true),
  });
  expect(verdicts(analyseSketch([server, { address: 'acme_net.b' }]), 'acme_server.a')).toEqual([
    'config-change! net',
  ]);
});

test('everything gone is the wrong account, unless the account was checked or there was one object', () => {
  const gone = ['a', 'b'].map((name) => thing(`aws_vpc.${name}`, { cloud: null }));
  expect(analyseSketch([...gone, thing('random_id.a')])).toMatchObject({
    reason: 'wrong-account',
    findings: [],
  });
  expect(analyseSketch(gone, { accountConfirmed: true }).status).toBe('drifted');
  expect(analyseSketch(gone.slice(1)).status).toBe('drifted');
});

test('a plan of only creates is unknown, unless something shows that it is a first apply', () => {
  const statusWith = (input: object) =>
    analyseSketch([{ address: 'aws_vpc.a' }], { stateConfirmed: false, ...input }).status;
  expect([{}, { stateConfirmed: true }, { baseCode: codeOf('') }].map(statusWith)).toEqual([
    'unknown',
    'pending',
    'pending',
  ]);
});

test('212 changes after an upgrade read as four lines, the replacements first', () => {
  const many = (count: number, make: (n: number) => Sketch) =>
    Array.from({ length: count }, (_, n) => make(n));
  const tagged = ['aws_subnet', 'aws_vpc', 'aws_route_table'];
  const [before, now] = ['4.67.0', '5.0.0'].map((version) => ({
    'registry.terraform.io/hashicorp/aws': version,
  }));
  const { findings } = analyseSketch(
    [
      ...many(180, (n) => ({
        address: `${tagged[n % 3]}.t${n}`,
        state: { tags_all: {} },
        plan: { tags_all: { Env: 'prod' } },
      })),
      ...many(18, (n) => ({
        address: `aws_security_group.g${n}`,
        state: { ingress: [] },
        cloud: { ingress: [{ from_port: n + 1 }] },
        plan: { ingress: [] },
      })),
      ...many(6, (n) => ({
        address: `aws_route_table_association.a${n}`,
        state: { subnet_id: `s${n}` },
        cloud: { subnet_id: `arn:aws:ec2:::subnet/s${n}` },
        plan: { subnet_id: `s${n}` },
        ...replacedFor('subnet_id'),
      })),
      ...many(8, (n) => thing(`aws_iam_role.r${n}`, { state: { tags: null }, cloud: { tags: {} } })),
    ],
    { previousProviders: before, providers: now },
  );
  expect(
    groupFindings(findings).map(({ findings: alike, cause, harm }) => [alike.length, cause, harm]),
  ).toEqual([
    [6, 'provider-change', 'traffic'],
    [18, 'out-of-band-change', 'exposure'],
    [180, 'provider-change', null],
    [8, 'representation-only', null],
  ]);
});

test.each([
  ['the state was written', true, [], 'out-of-band-change! size'],
  ['nothing was written', false, [], 'config-change! size'],
  ['the value comes from a data source', true, ['data.acme_size.a.id'], 'config-change! size'],
])('a new planned change with the same code, when %s', (_name, stateChanged, references, expected) => {
  const history = { openFindings: [], inventory: [], providers: {}, inputsChanged: false, stateChanged };
  const sketches = [
    thing('data.acme_size.a'),
    { address: 'acme_thing.a', state: { size: 1 }, plan: { size: 2 }, sets: { size: references } },
  ];
  expect(verdicts(analyseSketch(sketches, { history }))).toEqual([expected]);
});
