import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestedSecret, readings, wrappings } from '#test/nested-secrets';
import { MASK, Redactor } from './redactor.ts';

const redactor = new Redactor([]);

test('a secret is masked in any stack of documents and encodings', () => {
  fc.assert(
    fc.property(nestedSecret, ({ text, marker }) => {
      fc.pre(readings(text).includes(marker));
      expect(readings(redactor.value(text) as string)).not.toContain(marker);
    }),
    { numRuns: 1500 },
  );
});

test('an ordinary value stays as it is in any such stack', () => {
  const ordinary = fc.constantFrom(
    'LOG_LEVEL=debug',
    'replicas: 3\nsecretName: tls\nkey: ca.crt',
    '- name: REGION\n  value: eu-west-2',
    '[default]\nregion = eu-west-2\ntoken_file = /run/token',
    'serve --port 8080 --password-file /run/password',
    'mysql -u root -p -P 3306 shop && ssh -p 22 host && docker run -p 80:80 app',
    'export DB_PASSWORD="$DB_PASSWORD"',
    'https://docs.example.com:8443/users/a@example.com',
    '{"secrets":[{"name":"DB","valueFrom":"arn:aws:ssm:eu-west-2:111111111111:parameter/db"}]}',
    '{"StringEquals":{"token.actions.githubusercontent.com:sub":"repo:team/shop:*"}}',
    'Keep the password in the vault, and rotate the token each week.',
  );
  fc.assert(
    fc.property(ordinary, wrappings, (inner, layers) => {
      const text = layers.reduce((rest, wrap) => wrap(rest), inner);
      expect(redactor.value(text)).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test('what is too deep or too large to search is masked whole', () => {
  const base64 = (bytes: string | Buffer) => Buffer.from(bytes).toString('base64');
  const deep = Array.from({ length: 12 }).reduce<string>(base64, 'an ordinary line');
  const large = 'line\n'.repeat(300_000);
  for (const value of [deep, large, base64(gzipSync(large)), base64(gzipSync('cut short').subarray(0, 15))])
    expect(redactor.value(value)).toBe(MASK);
});
