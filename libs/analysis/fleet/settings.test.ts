import { expect, test } from 'vitest';
import type { Sketch } from '#test/plans';
import { watched } from '#test/watched';

const applied = { applied: true };
const QUEUE = 'resource "aws_sqs_queue" "a" {}';
const queue = (state: object, cloud?: object): Sketch[] => [
  { address: 'aws_sqs_queue.a', state: { id: 'a', ...state }, ...(cloud && { cloud: { ...cloud } }) },
];
const [on, off] = [{ sqs_managed_sse_enabled: true }, { sqs_managed_sse_enabled: false }];
const UNDECLARED = ['undeclared sqs_managed_sse_enabled high'];

test('a safeguard that was off before the first scan is open until it is on again', () => {
  for (const repaired of [queue(off, on), queue(on)]) {
    const scan = watched(QUEUE);
    expect(scan(queue(off)).toActOn).toEqual(UNDECLARED);
    expect(scan(queue(off), applied).toActOn).toEqual(UNDECLARED);
    expect(scan(repaired, applied).toActOn).toEqual([]);
    expect(scan(repaired).toActOn).toEqual([]);
  }
});

test('one that a scan saw go off is one finding, a change by hand', () => {
  const scan = watched(QUEUE);
  expect(scan(queue(on)).findings).toEqual([]);
  for (const [sketch, since] of [
    [queue(on, off), {}],
    [queue(off), applied],
    [queue(off), {}],
  ] as const)
    expect(scan(sketch, since).toActOn).toEqual(['out-of-band-change sqs_managed_sse_enabled high']);
});

test.each([
  ['sqs_managed_sse_enabled = false', off, []],
  ['sqs_managed_sse_enabled = local.encrypt', off, []],
  ['kms_master_key_id = "k"', { ...off, kms_master_key_id: 'k' }, []],
  ['sqs_managed_sse_enabled = null', off, UNDECLARED],
  ['sqs_managed_sse_enabled = var.unset', off, UNDECLARED],
  ['lifecycle { ignore_changes = all }', off, UNDECLARED],
])('with %s and %j, there is %j', (line, state, expected) => {
  expect(watched(`resource "aws_sqs_queue" "a" {\n${line}\n}`)(queue(state)).toActOn).toEqual(expected);
});

test('under ignore_changes the code says what a setting should be', () => {
  const server = (tokens: string, size: string, cloud?: object): Sketch[] => [
    {
      address: 'aws_instance.a',
      state: { id: 'a', instance_type: size, metadata_options: [{ http_tokens: tokens, hops: 1 }] },
      ...(cloud && { cloud: { ...cloud } }),
      expressions: {
        instance_type: { constant_value: 'small' },
        metadata_options: [{ http_tokens: { constant_value: 'required' } }],
      },
    },
  ];
  const ignoring = (what: string) =>
    watched(
      `resource "aws_instance" "a" {\ninstance_type = "small"\nmetadata_options {}\nlifecycle { ignore_changes = ${what} }\n}`,
    );
  expect(ignoring('all')(server('required', 'small')).findings).toEqual([]);
  expect(ignoring('all')(server('required', 'large')).findings).toMatchObject([
    { cause: 'undeclared', actionable: false, diff: [{ before: 'small', after: 'large' }] },
  ]);
  expect(ignoring('[instance_type]')(server('required', 'large')).findings).toEqual([]);
  const scan = ignoring('[metadata_options]');
  expect(scan(server('optional', 'small')).toActOn).toEqual(['undeclared metadata_options high']);
  const repaired = { metadata_options: [{ http_tokens: 'required', hops: 1 }] };
  expect(scan(server('optional', 'small', repaired)).toActOn).toEqual([]);
});

test('a user can add a default, and change one', () => {
  const defaults = { 'acme_db.net.tls': true, 'aws_sqs_queue.sqs_managed_sse_enabled': false };
  const scan = watched(`${QUEUE}\nresource "acme_db" "a" {}`, { defaults, safeguards: ['acme_db.net.tls'] });
  const database = { address: 'acme_db.a', state: { id: 'd', net: [{ tls: false, port: 1 }] } };
  expect(scan([...queue(off), database]).toActOn).toEqual(['undeclared net high']);
});
