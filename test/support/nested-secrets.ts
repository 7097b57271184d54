import { unescape } from 'node:querystring';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { stringify } from 'yaml';

const base64 = (bytes: string | Buffer) => Buffer.from(bytes).toString('base64');
const shellWord = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Ways in which people write down a secret. */
const FORMS: ((secret: string) => string)[] = [
  (secret) => `export DB_PASSWORD=${secret}`,
  (secret) => `export DB_PASSWORD="a b ${secret}"`,
  (secret) => `REGION=eu\nAPI_TOKEN=two words ${secret}\nPORT=80`,
  (secret) => `[default]\naws_secret_access_key = ${secret}\nregion = eu`,
  (secret) => `password: ${secret} # rotate me`,
  (secret) => `db:\n  password: >-\n    first\n    ${secret}\n  host: db`,
  (secret) => `env:\n- name: DB_PASSWORD\n  value: ${secret}`,
  (secret) => `env:\n- value: ${secret}\n  name: DB_PASSWORD`,
  (secret) => `first: &shared ${secret}\npassword: *shared`,
  (secret) => stringify({ apiVersion: 'v1', kind: 'Secret', stringData: { anything: secret } }),
  (secret) => stringify({ apiVersion: 'v1', data: { anything: base64(secret) }, kind: 'Secret' }),
  (secret) => JSON.stringify({ kind: 'Secret', data: { anything: base64(secret) } }),
  (secret) => stringify({ args: ['--token', secret] }),
  (secret) => JSON.stringify(['serve', '--token', secret]),
  (secret) => JSON.stringify({ path: 'app/db_password', value: secret }),
  (secret) => JSON.stringify({ secrets: { database: secret } }),
  (secret) => `serve --password ${secret} --port 80`,
  (secret) => `mysql -u root -p${secret} shop`,
  (secret) => `Error: it can't run (exit 1): mysql -u root \\\n  -p'${secret}' shop`,
  (secret) => `#!/bin/sh\n# redis-cli -a '${secret}' ping`,
  (secret) => JSON.stringify(['mysql', '-u', 'root', `-p${secret}`]),
  (secret) => stringify({ command: ['curl', '-u', `app:${secret}`, 'https://example.com'] }),
  (secret) => `if true; then\n  echo "app:${secret}" | sudo chpasswd\nfi`,
  (secret) => `docker login --password-stdin <<< "${secret}"`,
  (secret) => `start "\${DB_PASSWORD:-${secret}}"`,
  (secret) => `API_TOKEN=(first '${secret}')`,
  (secret) => `[db]\n; password = a;b#${secret}\npassword = other`,
  (secret) => `[db]\npassword:${secret}`,
  (secret) => `[secrets]\ndatabase = ${secret}\n[other]\nport = 80`,
  (secret) => `[db]\npassword = first\n  ${secret.replace('=', '')}`,
  (secret) => `<add key="DbPassword" value="${secret}" />`,
  (secret) => `alter user app with encrypted password '${secret}';`,
  (secret) => `machine example.com login app password ${secret}`,
  (secret) => `net user Administrator ${secret} /add`,
  (secret) => `$login = ConvertTo-SecureString "${secret}" -AsPlainText -Force`,
  (secret) => `curl -H "X-Api-Key: ${secret}" https://example.com`,
  (secret) => `entry = {path = "app/db_password", value = "${secret}"}`,
  (secret) => `secrets = {\n  database = "${secret}"\n}`,
  (secret) => `<db><password>${secret}</password></db>`,
  (secret) => `postgres://app:${secret}@db.example.com:5432/shop`,
  (secret) => `Server=db;Password=${secret};Database=shop`,
  (secret) => `-----BEGIN PRIVATE KEY-----\n${secret}\n-----END PRIVATE KEY-----`,
];

const WRAPPINGS: ((text: string) => string)[] = [
  base64,
  (text) => base64(gzipSync(text)),
  (text) => base64(text).replaceAll(/.{76}/g, '$&\n'),
  (text) => JSON.stringify({ content: text, size: 2 }),
  (text) => JSON.stringify(['sh', '-c', text]),
  (text) => stringify({ write_files: [{ path: '/etc/app', content: text }] }),
  (text) => stringify({ content: text }, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }),
  (text) => `[app]\nsettings = ${JSON.stringify(text)}\n`,
  (text) => `NAME=shop\nSETTINGS=${shellWord(text)}\n`,
  (text) => `run --settings ${shellWord(text)} --quiet`,
  (text) => `#!/bin/sh\nset -e\ncat > /etc/app <<'END${text.length}'\n${text}\nEND${text.length}\nstart`,
  (text) => `#!/bin/sh\necho ${base64(text)} | base64 -d > /etc/app`,
  (text) => text.replaceAll('\n', '\r\n'),
];

export const wrappings = fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 });

/** `marker` ends the secret, so that a mask which stops short is caught. */
export const nestedSecret = fc
  .record({
    start: fc.constantFrom('', 'a&', 'a/', 'x+y=', 'Zz9!'),
    marker: fc.stringMatching(/^[a-z\d]{8}$/).map((random) => `plant${random}`),
    form: fc.constantFrom(...FORMS),
    layers: wrappings,
  })
  .map(({ start, marker, form, layers }) => ({
    marker,
    text: layers.reduce((text, wrap) => wrap(text), form(start + marker)),
  }));

/** A text together with all that an attentive reader could decode from it. */
export function readings(text: string, depth = 8): string {
  const joined = text
    .replaceAll(/\\+r/g, '')
    .replaceAll(/\\+n/g, '\n')
    .replaceAll(/\\+\r?\n\s*/g, '');
  const runs = [joined, joined.replaceAll(/(?<=[\w+/]{76})\s+/g, '')].flatMap(
    (one) => one.match(/[A-Za-z\d+/]{12,}/g) ?? [],
  );
  const decoded = (depth === 0 ? [] : [...new Set(runs)]).map((run) => {
    const bytes = Buffer.from(run, 'base64');
    try {
      return gunzipSync(bytes, { finishFlush: 2 }).toString();
    } catch {
      return bytes.toString('latin1');
    }
  });
  return [unescape(joined), ...decoded.map((inner) => readings(inner, depth - 1))].join('\n');
}
