// The API as a script's author meets it: with nothing but the OpenAPI document to go by.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { launchDaemon, type Daemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { seedEveryList } from '../../bench/support/large-site.ts';
import { ROUTES_FILE, routeTypes } from '../../scripts/routes/types.ts';

let daemon: Daemon;
let document;
let workspaceId;

beforeAll(async () => {
  const DRIFTLINE_DATA_DIR = tempFolder();
  daemon = await launchDaemon([tempFolder(), '--role', 'api'], { ...labEnvironment(), DRIFTLINE_DATA_DIR });
  await seedEveryList(DRIFTLINE_DATA_DIR, { workspaces: 20, findings: 210, days: 2 });
  document = await daemon.get('openapi.json');
  workspaceId = (await daemon.get('workspaces?status=drifted')).items[0].id;
});

afterAll(() => daemon.stop());

const cursorOf = (key) => Buffer.from(JSON.stringify(key)).toString('base64url');
const ODD_TEXTS = [
  '',
  '\0',
  '%_\\',
  '-1',
  '9'.repeat(18),
  '9'.repeat(30),
  '__proto__',
  'é😀,',
  '0000-01-01T00:00:00Z',
];
const ODD_KEYS = [
  '\0',
  '9'.repeat(19),
  ['\0', '\0'],
  ['\ud800', '', ''],
  [1, 'x'],
  ['0000-01-01T00:00:00Z', ''],
  {},
];

function operations() {
  return Object.entries<any>(document.paths)
    .filter(([path]) => /^\/api\/v1\/(?!events|openapi|tokens\/)/.test(path))
    .flatMap(([template, methods]) =>
      Object.entries<any>(methods).map(([method, operation]) => ({
        ...operation,
        method: method.toUpperCase(),
        template,
        path: template
          .replace('workspaces/{id}', `workspaces/${workspaceId}`)
          .replace('{id}', '1')
          .replace('{week}', 'current'),
        required: operation.parameters.some(({ name, required }) => name === 'workspaceId' && required)
          ? { workspaceId }
          : {},
      })),
    );
}

const takes = ({ parameters }, wanted) => parameters.some(({ name }) => name === wanted);
const withQuery = ({ path, required }, query = {}) =>
  `${path}?${new URLSearchParams({ ...required, ...query })}`;
const resolved = (schema) => document.components.schemas[schema?.$ref?.split('/').at(-1)] ?? schema;

function validator(schema) {
  const whole = JSON.stringify({ ...schema, definitions: document.components.schemas });
  return z.fromJSONSchema(JSON.parse(whole.replaceAll('#/components/schemas/', '#/definitions/')), {
    defaultTarget: 'openapi-3.0',
  });
}

test('the document names its shapes and the values of its filters', () => {
  const { operationId, parameters } = document.paths['/api/v1/findings'].get;
  const schemas = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
  expect(operationId).toBe('findingsList');
  expect(resolved(schemas.cause.items).enum).toContain('out-of-band-change');
  expect(schemas.actionable.type).toBe('boolean');
  expect(document.paths['/api/v1/workspaces/{id}/scan'].post.requestBody).toMatchObject({
    required: false,
    content: { 'application/json': { schema: { properties: { full: { type: 'boolean' } } } } },
  });
});

test('the types of the dashboard follow the document: `npm run generate` writes them', async () => {
  expect(readFileSync(ROUTES_FILE, 'utf8')).toBe(await routeTypes(document));
});

test('every answer has the shape that the document gives it', async () => {
  for (const operation of operations().filter(({ method }) => method === 'GET')) {
    const response = await daemon.request('GET', withQuery(operation));
    const { content } = operation.responses[response.status] ?? operation.responses.default;
    const { schema } = content[response.headers.get('content-type')!.split(';')[0]!];
    expect(validator(schema).safeParse(await response.json()).error?.issues, operation.path).toBeUndefined();
  }
});

test('small pages add up to the whole list, in every order', async () => {
  for (const operation of operations().filter((one) => takes(one, 'cursor'))) {
    const sorts = operation.parameters
      .find(({ name }) => name === 'sort')
      ?.schema.enum.map((sort) => ({ sort }));
    for (const order of sorts ?? [{}]) {
      const whole = await daemon.get(withQuery(operation, { ...order, limit: 1000 }));
      const limit = Math.ceil(whole.items.length / 3) || 1;
      const items = [];
      const totals = [];
      for (let cursor = ''; cursor !== null;) {
        const page = await daemon.get(withQuery(operation, { ...order, limit, cursor }));
        totals.push(page.total ?? []);
        items.push(...page.items);
        cursor = page.nextCursor;
      }
      expect(items, withQuery(operation, order)).toEqual(whole.items);
      expect(totals.flat(), operation.path).toEqual([items.length]);
    }
  }
});

test('a filter takes its values repeated or with commas, and a misspelt one is refused', async () => {
  const { items } = await daemon.get('findings?severity=low,medium');
  expect(new Set(items.map(({ severity }) => severity))).toEqual(new Set(['low', 'medium']));
  expect((await daemon.get('findings?severity=low&severity=medium')).items).toEqual(items);
  for (const operation of operations().filter((one) => takes(one, 'cursor'))) {
    const response = await daemon.request('GET', withQuery(operation, { staus: 'open' }));
    expect(await response.json(), operation.path).toMatchObject({
      status: 400,
      detail: expect.stringContaining('staus'),
    });
  }
});

test('a follower is folded under its root, unless a rule hides the root', async () => {
  const root = (await daemon.get('findings?actionable=true&limit=1000')).items.find(
    ({ followers }) => followers > 0,
  );
  const followersListed = async () =>
    (
      await daemon.get(`findings?workspaceId=${root.workspaceId}&actionable=true&followers=false`)
    ).items.filter((finding) => finding.root === root.address).length;
  expect(await followersListed()).toBe(0);
  const expiresAt = new Date(Date.now() + 86_400_000);
  await daemon.post('rules', { address: root.address, reason: 'Known', owner: 'platform', expiresAt });
  expect(await followersListed()).toBe(root.followers);
});

const PLAUSIBLE = {
  ids: ['1'],
  provider: 'aws',
  version: '5.84.0',
  link: 'https://example.com',
  role: 'viewer',
};

function* oddRequests(operation) {
  const { template, path, parameters, requestBody } = operation;
  const { properties = {}, required = [] } = resolved(requestBody?.content['application/json'].schema) ?? {};
  const plausible = (name) =>
    PLAUSIBLE[name] ?? (name.endsWith('At') ? new Date(Date.now() + 86_400_000) : 'text');
  const body = requestBody && Object.fromEntries(required.map((name) => [name, plausible(name)]));
  for (const { name, in: place } of parameters.filter((one) => one.name !== 'limit' && !one.schema.enum)) {
    for (const text of name === 'cursor' ? ODD_KEYS.map(cursorOf) : ODD_TEXTS) {
      const inPath = template.replace(`{${name}}`, encodeURIComponent(text));
      yield [place === 'path' ? inPath : withQuery(operation, { [name]: text }), body];
    }
  }
  for (const name of Object.keys(properties)) {
    for (const value of [
      null,
      1e30,
      '\ud800',
      '[(',
      ['[('],
      '0000-01-01T00:00:00Z',
      '9999-12-31T23:59:59-23:00',
    ])
      yield [path, { ...body, [name]: value }];
  }
}

test('no odd id, cursor, filter or field is answered with a server error', async () => {
  const failures = [];
  for (const operation of operations()) {
    for (const [path, body] of oddRequests(operation)) {
      const response = await daemon.request(operation.method, path, body);
      await response.arrayBuffer();
      if (response.status >= 500) failures.push(`${operation.method} ${path} ${JSON.stringify(body)}`);
    }
  }
  expect(failures).toEqual([]);
});

test.each([
  ['findings?limit=5000', undefined, 400, 'limit'],
  ['findings?cause=gremlins', undefined, 400, 'out-of-band-change'],
  ['workspaces?cursor=junk', undefined, 400, 'cursor'],
  ['workspaces?search=%00', undefined, 400, 'NUL'],
  ['workspaces/%zz', undefined, 400, '%zz'],
  ['workspaces/gone/timeline', undefined, 404, 'gone'],
  ['findings/abc', undefined, 404, 'abc'],
  ['tokens', '{"name": ', 400, 'JSON'],
  ['rules', '['.repeat(100_000) + ']'.repeat(100_000), 400, 'expected a JSON object'],
])('bad input to %s gets a problem document', async (path, body, status, word) => {
  const response = await fetch(`${daemon.url}/api/v1/${path}`, {
    headers: {
      authorization: `Bearer ${daemon.env.DRIFTLINE_ADMIN_TOKEN}`,
      'content-type': 'application/json',
    },
    ...(body && { method: 'POST', body }),
  });
  expect(await response.json()).toMatchObject({ status, detail: expect.stringContaining(word) });
});

test('a body over the limit is refused before it is sent', async () => {
  const headers = { 'content-type': 'application/json', 'content-length': 5 * 2 ** 20 + 1 };
  const upload = request(`${daemon.url}/api/v1/findings/triage`, { method: 'POST', headers });
  upload.flushHeaders();
  const [response] = await once(upload, 'response');
  expect(await json(response)).toMatchObject({ status: 413, detail: expect.stringContaining('too large') });
  upload.destroy();
});
