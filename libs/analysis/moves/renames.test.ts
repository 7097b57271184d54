import fc from 'fast-check';
import { expect, it } from 'vitest';
import { corpusCase } from '#test/corpus';
import { created, deleted, rekeyed } from '#test/move-plans';
import { analyseSketch, verdicts, type Sketch } from '#test/plans';
import { analyse } from '../analyse.ts';

const movesOf = (sketches: Sketch[]) =>
  analyseSketch(sketches)
    .moves.map(({ from, to }) => `${from} ${to}`)
    .toSorted();

it.each(['07', '07b', '08', '08c'])('finds the moves of the real plan %s', (number) => {
  const real = corpusCase(number);
  expect(new Set(analyse(real.alone()).moves)).toEqual(new Set(real.labels.expected_moves));
});

it('pairs dependents through their parents, in any order', () => {
  const keys = fc.uniqueArray(fc.stringMatching(/^[a-z]{1,6}$/), { minLength: 1, maxLength: 8 });
  const shuffled = keys.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(rekeyed(all), { minLength: all.length * 4 })),
  );
  fc.assert(
    fc.property(shuffled, ([all, sketches]) => {
      const expected = ['aws_subnet', 'aws_route_table_association'].flatMap((type) =>
        all.map((key, index) => `${type}.a[${index}] ${type}.a["${key}"]`),
      );
      expect(movesOf(sketches)).toEqual(expected.toSorted());
    }),
    { numRuns: 30 },
  );
});

it('pairs nameless parents through the named objects that use them', () => {
  const sketches = [
    ['one', 'east'],
    ['two', 'west'],
  ].flatMap(([old, now]) => [
    deleted(`aws_eip.${old}`, { domain: 'vpc' }),
    deleted(`aws_nat_gateway.${old}`, { tags: { Name: old }, allocation_id: `id-of-aws_eip.${old}` }),
    created(`aws_eip.ip_${now}`, { domain: 'vpc' }),
    created(`aws_nat_gateway.${now}`, { tags: { Name: old } }, { allocation_id: [`aws_eip.ip_${now}`] }),
  ]);
  expect(movesOf(sketches).slice(0, 2)).toEqual([
    'aws_eip.one aws_eip.ip_east',
    'aws_eip.two aws_eip.ip_west',
  ]);
});

it('pairs by name through an edit, and says what else changes', () => {
  const { moves, findings } = analyseSketch([
    deleted('aws_db_instance.old', { identifier: 'orders', instance_class: 'small' }),
    created('module.db.aws_db_instance.this', { identifier: 'orders', instance_class: 'large' }),
  ]);
  expect(moves).toEqual([{ from: 'aws_db_instance.old', to: 'module.db.aws_db_instance.this' }]);
  expect(findings[0]).toMatchObject({ cause: 'address-change', severity: 'critical', nextApply: 'destroys' });
  expect(findings[0]?.warnings.join()).toContain('They differ in instance_class');
});

it('pairs through an edit that all instances share, and through a rewritten policy', () => {
  const sketches = ['a', 'b'].flatMap((team, index) => [
    deleted(`aws_thing.x[${index}]`, { team, size: 1, policy: '{"A":["x"],"B":1}' }),
    created(`aws_thing.x["${team}"]`, { team, size: 2, policy: '{ "B": 1, "A": "x" }' }),
  ]);
  expect(movesOf(sketches)).toEqual(['aws_thing.x[0] aws_thing.x["a"]', 'aws_thing.x[1] aws_thing.x["b"]']);
});

it('leaves look-alikes unpaired, with the reason', () => {
  const result = analyseSketch(
    ['a', 'b'].flatMap((key, index) => [
      deleted(`aws_ebs_volume.x[${index}]`, { size: 10 }),
      created(`aws_ebs_volume.x["${key}"]`, { size: 10 }),
    ]),
  );
  expect(result.moves).toEqual([]);
  expect(verdicts(result)).toEqual(Array(4).fill('address-change!'));
  expect(result.findings[0]?.evidence[0]).toContain(
    'nothing in the plan says which of aws_ebs_volume.x[0] and',
  );
});

it.each<[string, Sketch[]]>([
  ['another name', [deleted('aws_sqs_queue.a', { name: 'a' }), created('aws_sqs_queue.b', { name: 'b' })]],
  ['another type', [deleted('aws_sqs_queue.a', { name: 'a' }), created('aws_sns_topic.a', { name: 'a' })]],
  [
    'a name that is lost',
    [deleted('aws_eip.a', { tags: { Name: 'a' } }), created('aws_eip.b', { tags: null })],
  ],
  [
    'the same name in another scope',
    [
      deleted('aws_s3_object.a', { bucket: 'b', key: 'a' }),
      created('aws_s3_object.b', { bucket: 'b', key: 'b' }),
    ],
  ],
  [
    'the dependents of different parents',
    [
      deleted('aws_subnet.a', { cidr_block: '10.0.1.0/24' }),
      deleted('aws_route_table_association.a', { subnet_id: 'id-of-aws_subnet.a' }),
      created('aws_subnet.b', { cidr_block: '10.0.2.0/24' }),
      created('aws_route_table_association.b', {}, { subnet_id: ['aws_subnet.b'] }),
    ],
  ],
  [
    'a dependent whose parent stays',
    [
      { address: 'aws_subnet.a', state: { id: 'subnet-a' } },
      deleted('aws_route_table_association.a', { subnet_id: 'subnet-a' }),
      created('aws_route_table_association.b', {}, { subnet_id: ['aws_subnet.b'] }),
    ],
  ],
])('sees no move in %s', (_, sketches) => {
  const { moves, findings } = analyseSketch(sketches);
  expect(moves).toEqual([]);
  expect(new Set(findings.map(({ cause }) => cause))).toEqual(new Set(['config-change']));
});

it.each([
  ['azurerm_subnet', 'azurerm_subnet_route_table_association', 'subnet_id', (name: string) => ({ id: name })],
  ['google_service_account', 'google_project_iam_member', 'member', (name: string) => ({ member: name })],
])('a nameless dependent follows its %s from count to for_each', (parent, child, pointer, shared) => {
  const sketches = ['web', 'db'].flatMap((name, index) => [
    deleted(`${parent}.a[${index}]`, { name, ...shared(`of-${name}`) }),
    {
      ...deleted(`${child}.a[${index}]`, { ...shared(`of-${name}`), [pointer]: `of-${name}` }),
      dependsOn: [`${parent}.a`],
    },
    created(`${parent}.a["${name}"]`, { name }),
    created(`${child}.a["${name}"]`, {}, { [pointer]: [`${parent}.a`, 'each.key'] }),
  ]);
  expect(analyseSketch(sketches).moves.filter(({ from }) => from.startsWith(child))).toEqual([
    { from: `${child}.a[0]`, to: `${child}.a["web"]` },
    { from: `${child}.a[1]`, to: `${child}.a["db"]` },
  ]);
});
