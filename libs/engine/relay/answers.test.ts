import { encode } from '@msgpack/msgpack';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { expect, test } from 'vitest';
import { answerDigest, type SessionNames } from './answers.ts';

function field(number: number, value: Uint8Array | string) {
  const writer = protobuf.Writer.create().uint32((number << 3) | 2);
  return Buffer.from(writer.bytes(Buffer.from(value)).finish());
}

function digest(
  value: unknown,
  type = 'aws_instance',
  rest = Buffer.alloc(0),
  ignored: SessionNames = 'generated',
) {
  const answer = Buffer.concat([field(1, field(1, encode(value, { useBigInt64: true }))), rest]);
  return answerDigest('/tfplugin5.Provider/ReadResource', field(1, type), answer, ignored);
}

const caller = (role: string, session: string, account = '111111111111', ignored?: SessionNames) =>
  digest(
    {
      account_id: account,
      arn: `arn:aws:sts::${account}:assumed-role/${role}/${session}`,
      user_id: `AROA123:${session}`,
    },
    'aws_caller_identity',
    undefined,
    ignored,
  );

test("the order of a map's keys is no difference", () => {
  expect(digest({ tags: { a: '1', b: '2' } })).toBe(digest({ tags: { b: '2', a: '1' } }));
});

test.each([
  ['the order of a list', ['a', 'b'], ['b', 'a']],
  ['null against empty', null, {}],
  ['numbers past 2^53', 2n ** 60n, 2n ** 60n + 1n],
  ['a byte order mark', `\uFEFF${'x'.repeat(300)}`, 'x'.repeat(300)],
  ['a key that JavaScript treats apart', JSON.parse('{"__proto__": 1}'), JSON.parse('{"__proto__": 2}')],
])('%s is a difference', (_, one, other) => {
  expect(digest({ value: one })).not.toBe(digest({ value: other }));
});

test('any two different values differ', () => {
  const tags = fc.dictionary(fc.string({ maxLength: 2 }), fc.oneof(fc.string({ maxLength: 2 }), fc.nat(3)));
  const sorted = (value: object) =>
    JSON.stringify(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
  fc.assert(fc.property(tags, tags, (a, b) => (digest(a) === digest(b)) === (sorted(a) === sorted(b))));
});

test('a diagnostic beside the same value is a difference', () => {
  expect(digest({ id: 'a' }, 'aws_instance', field(2, 'denied'))).not.toBe(digest({ id: 'a' }));
});

test('of a caller identity, only a session name made from the clock is passed over', () => {
  const first = caller('drift', 'aws-go-sdk-1798800000000000001');
  expect(caller('drift', 'aws-go-sdk-1798803600000000002')).toBe(first);
  expect(caller('admin', 'aws-go-sdk-1798800000000000001')).not.toBe(first);
  expect(caller('drift', 'aws-go-sdk-1798800000000000001', '222222222222')).not.toBe(first);
  expect(caller('drift', 'pipeline')).not.toBe(caller('drift', 'laptop'));
});

test('for code that never reads it, any session name is passed over, but not the role', () => {
  const first = caller('drift', 'pipeline', undefined, 'any');
  expect(caller('drift', 'laptop', undefined, 'any')).toBe(first);
  expect(caller('admin', 'pipeline', undefined, 'any')).not.toBe(first);
});
