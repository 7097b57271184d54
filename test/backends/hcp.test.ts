import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { openBackend } from '#backends/registry';
import { findToken } from '#cloud/hcp/token';
import { loadConfig } from '#config/load';
import { scanWorkspace } from '#scanning/scan';
import { startDaemon } from '#test/daemon';
import { Estate, type DemoWorkspace } from '#test/demo';
import { tempFolder } from '#test/folders';
import { startHcp, TOKENS, type Hcp } from '#test/hcp/server';
import { eventually } from '#test/lab';
import { serveLoopback } from '#test/loopback';
import { actionable, Scanner } from '#test/scanner';

const CODE = 'resource "demo_instance" "web" {\n  instance_type = "small"\n}\n';
const estate = new Estate();
let web: DemoWorkspace;
let hcp: Hcp;

beforeAll(async () => {
  web = await estate.add('web', CODE);
});
beforeEach(async () => {
  hcp = await startHcp(estate.engine, estate.env);
  await web.change('demo_instance.web', { instance_type: 'small' });
  await estate.cloud.fail(null);
});
afterEach(() => hcp.stop());

const environment = (token = TOKENS.admin) => ({
  ...estate.env,
  ...hcp.env,
  TFE_HOSTNAME: hcp.hostname,
  TFE_TOKEN: token,
});
const configured = (source: object = {}, defaults: object = {}) =>
  tempFolder({
    'driftline.yaml': JSON.stringify({
      defaults,
      sources: [{ hcp: 'acme', hostname: hcp.hostname, ...source }],
    }),
  });
const scanner = (source: object = {}, token?: string) => new Scanner(configured(source), environment(token));
const modes = () =>
  hcp.queued().map(({ attributes }) => (attributes['refresh-only'] ? 'refresh-only' : 'normal'));
const backendOf = (name: string, token = TOKENS.admin) => {
  const settings = { hostname: hcp.hostname, organization: 'acme', token, workspaces: { name } };
  return openBackend({
    backend: { type: 'cloud', settings },
    cliWorkspace: 'default',
    folder: '.',
    environment: hcp.env,
  });
};

test('lists every page within the rate limit, and filters by project, tag and name', async () => {
  for (let index = 0; index < 230; index++) {
    const tags = [...(index % 2 ? ['odd'] : []), ...(index < 10 ? ['tier=gold'] : [])];
    hcp.org.workspace(`app-${index}`, { project: index < 4 ? 'Payments' : 'Web', 'tag-names': tags });
  }
  const names = async (source: object) => (await scanner(source).fleet()).workspaces.map(({ name }) => name);
  hcp.settings.requestsASecond = 2;
  expect(await names({})).toHaveLength(230);
  hcp.settings.requestsASecond = 30;
  expect(await names({ projects: 'payments', tags: 'odd' })).toEqual(['app-1', 'app-3']);
  expect(await names({ tags: ['odd', 'tier=gold'], names: 'app-[5-9]', exclude: 'app-7' })).toEqual([
    'app-5',
    'app-9',
  ]);
  expect((await scanner({ projects: 'Pay' }).fleet()).problems).toMatchObject([
    { message: expect.stringContaining('no project "Pay"') },
  ]);
  expect((await scanner({}, 'wrong').fleet()).problems).toMatchObject([
    { message: expect.stringContaining('token is wrong') },
  ]);
});

test('waits out a rate limit', async () => {
  hcp.org.workspace('web');
  hcp.settings.requestsASecond = 1;
  const backends = await Promise.all([1, 2, 3].map(() => backendOf('web')));
  expect(await Promise.all(backends.map((backend) => backend.readLock()))).toMatchObject([
    { state: 'free' },
    { state: 'free' },
    { state: 'free' },
  ]);
});

test('a quiet workspace costs one refresh-only run, and news a normal plan too', async () => {
  hcp.org.adopt('web', web.folder, { 'auto-apply': true });
  const scans = scanner();
  scans.full = false;
  expect((await scans.scan()).result).toMatchObject({
    status: 'clean',
    providers: { 'driftline.test/examples/demo': '1.0.0' },
  });
  expect((await scans.scan()).result.status).toBe('clean');
  await web.change('demo_instance.web', { instance_type: 'large' });
  expect(actionable(await scans.scan())).toEqual(['demo_instance.web out-of-band-change']);
  scans.full = true;
  await scans.scan();
  expect(modes()).toEqual(['normal', 'refresh-only', 'refresh-only', 'normal', 'normal']);
  for (const { attributes } of hcp.queued())
    expect(attributes).toMatchObject({ 'plan-only': true, 'auto-apply': false });
});

test('a run gets the variables that the CLI would send, and the token is found in any case', async () => {
  const block = `terraform {\n  cloud {\n    hostname = "${hcp.hostname}"\n    organization = "acme"\n    workspaces { name = "web" }\n  }\n}\n`;
  const variables =
    'variable "a" {}\nvariable "b" { type = list(string) }\nvariable "c" {}\nvariable "d" {}\n';
  const code = variables + CODE.replace('"small"', 'join("", [var.a, var.b[0], var.c.part, var.d])');
  const files = { 'prod.tfvars': 'c = { part = "a" }' };
  hcp.org.adopt('web', web.folder).links['current-run']!.attributes.variables = [{ key: 'd', value: '"ll"' }];
  const local = estate.write('with-variables', code, { files });
  hcp.org.upload('web', local.folder);
  local.write({ 'cloud.tf': block, 'driftline.yaml': 'defaults: { varFiles: [prod.tfvars] }' });
  const env = { TF_VAR_a: 's', TF_VAR_b: '["m"]', TF_VAR_c: 'outranked', TF_VAR_undeclared: 'x' };
  const { result } = await new Scanner(local.folder, { ...environment(), ...env }).scan();
  expect(result).toMatchObject({ status: 'clean', message: null });
  expect(
    hcp
      .queued()[0]!
      .attributes.variables.map(({ key }: any) => key)
      .toSorted(),
  ).toEqual(['a', 'b', 'c', 'd']);
  expect(
    await findToken('app.terraform.io', { HOME: tempFolder(), TF_TOKEN_APP_TERRAFORM_IO: 'found' }),
  ).toBe('found');
});

test('a variable that is sensitive only in HCP is masked', async () => {
  const code = `variable "size" { default = "planted-value" }\n${CODE.replace('"small"', 'var.size')}`;
  hcp.org.adopt('web', web.folder).hidden.variables = [
    { key: 'size', category: 'terraform', sensitive: true },
  ];
  hcp.org.upload('web', estate.write('with-variable', code).folder);
  const outcome = await scanner().scan();
  expect(outcome.result.findings).toMatchObject([{ attributes: ['instance_type'] }]);
  expect(JSON.stringify(outcome)).not.toContain('planted');
});

test("a plan is judged with the providers' schemas, or says that HCP gave none", async () => {
  hcp.org.adopt('web', web.folder);
  await web.change('demo_instance.web', { instance_type: 'large' });
  await hcp.org.assess('web');
  const diffOf = ({ result }: any) => result.findings.flatMap(({ diff }: any) => diff);
  // Only the schema marks this value, so the mask shows that it was read.
  const schemas = JSON.parse(hcp.org.schemas!);
  const [demo] = Object.values<any>(schemas.provider_schemas);
  demo.resource_schemas.demo_instance.block.attributes.instance_type.sensitive = true;
  hcp.org.schemas = JSON.stringify(schemas);
  for (const source of [{}, { assessmentMaxAge: '0s' }])
    expect(diffOf(await scanner(source).scan())[0]).toMatchObject({ sensitive: true });

  hcp.org.schemas = '';
  const without = await scanner().scan();
  expect(diffOf(without)[0]).toMatchObject({ after: 'large' });
  expect(without.result.notes).toContainEqual(expect.stringContaining('judged without them'));
});

test('uses a health assessment only while it is the newest picture', async () => {
  hcp.org.adopt('web', web.folder);
  await web.change('demo_instance.web', { instance_type: 'large' });
  const assessment = await hcp.org.assess('web');
  hcp.settings.startsRuns = false;
  const scans = scanner();
  const scan = async (previous: any = null, source = {}) => {
    const workspace = { ...(await scans.workspace()), timeoutMs: 60_000 };
    const stop = new AbortController();
    const queued = hcp.queued().length;
    const watch = setInterval(() => hcp.queued().length > queued && stop.abort(), 20);
    const options = {
      ...scans.context(stop.signal),
      config: loadConfig(configured(source)),
      previous,
      full: false,
    };
    return scanWorkspace(workspace, options).finally(() => clearInterval(watch));
  };
  const queuesRun = async (...args: Parameters<typeof scan>) =>
    (await scan(...args)).result.reason === 'cancelled';

  const first = await scan();
  expect(first.result).toMatchObject({
    status: 'drifted',
    notes: [expect.stringContaining('health assessment of')],
  });
  const previous = { snapshot: first.snapshot!, openFindings: first.result.findings };
  expect((await scan(previous)).result).toEqual(first.result);
  expect(modes()).toEqual([]);

  expect(await queuesRun(null, { assessmentMaxAge: '0s' })).toBe(true);
  expect(
    await queuesRun({
      ...previous,
      snapshot: { ...previous.snapshot, lastPlanAt: new Date().toISOString() },
    }),
  ).toBe(true);
  assessment.attributes.succeeded = false;
  expect(await queuesRun()).toBe(true);
  assessment.attributes.succeeded = true;
  hcp.org.upload('web', web.folder);
  expect(await queuesRun()).toBe(true);
});

test('what cannot be planned is unknown, with the reason', async () => {
  const { org, settings } = hcp;
  org.adopt('web', web.folder);
  org.adopt('local', web.folder, { 'execution-mode': 'local' });
  org.workspace('empty');
  const production = { workspaces: [{ match: '*', environment: 'production' }] };
  const scan = async (name: string, token?: string) => (await scanner(production, token).scan(name)).result;
  expect(await scan('empty')).toMatchObject({ status: 'unknown', reason: 'missing-state' });
  expect((await scan('local')).message).toMatch(/local execution.*This production workspace/);
  expect((await scan('web', TOKENS.organization)).message).toContain('404 to POST /api/tfe/v2/runs');
  expect(await scan('web', TOKENS.writer)).toMatchObject({
    reason: 'backend-denied',
    message: expect.stringContaining('json-output'),
  });
  await estate.cloud.fail({ kind: 'denied' });
  expect(await scan('web')).toMatchObject({
    reason: 'access-denied',
    message: expect.stringContaining('/workspaces/web/runs/run-'),
  });
  settings.knowsPlanOnly = false;
  expect((await scan('web')).reason).toBe('backend-unsupported');
  expect(hcp.queued().at(-1)!.attributes.status).toBe('canceled');
});

test('a run that outlasts the scan is cancelled', async () => {
  hcp.org.adopt('web', web.folder);
  hcp.settings.startsRuns = false;
  const stop = new AbortController();
  const scan = scanner().scan('web', stop.signal);
  await eventually(() =>
    expect(hcp.calls.some(({ url }) => url.pathname.endsWith(`/runs/${hcp.queued()[0]!.id}`))).toBe(true),
  );
  stop.abort();
  expect((await scan).result.status).toBe('unknown');
  expect(hcp.queued()[0]!.attributes.status).toBe('canceled');
});

test('where the configuration version cannot be had, versions come from the explorer', async () => {
  hcp.org.adopt('web', web.folder);
  hcp.org.workspace('web').links['current-configuration-version']!.hidden.archive = undefined;
  hcp.settings.providers = [
    { source: 'hashicorp/aws', version: '5.84.0', workspaces: 'api,web' },
    { source: 'hashicorp/aws', version: '5.83.1', workspaces: 'web-old' },
  ];
  expect((await scanner().scan()).result.providers).toEqual({
    'registry.terraform.io/hashicorp/aws': '5.84.0',
  });
});

test('a cloud block in local execution is planned here, under its remote name', async () => {
  hcp.org.adopt('web', web.folder, { 'execution-mode': 'local' });
  const block = `terraform {\n  cloud {\n    hostname = "${hcp.hostname}"\n    organization = "acme"\n    workspaces { name = "web" }\n  }\n}\n`;
  const { folder } = estate.write(
    'with-block',
    CODE.replace('"small"', 'terraform.workspace == "web" ? "small" : "wrong"'),
    { files: { 'cloud.tf': block } },
  );
  const HOME = tempFolder({
    '.terraform.d/credentials.tfrc.json': JSON.stringify({
      credentials: { [hcp.hostname]: { token: TOKENS.writer } },
    }),
  });
  const { result } = await new Scanner(folder, { ...estate.env, ...hcp.env, HOME }).scan();
  expect(result).toMatchObject({ name: '.', status: 'clean' });
  expect(hcp.calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('a lock shows its run, user or team, and a live run keeps its lock', async () => {
  const { org } = hcp;
  org.workspace('web');
  const backend = await backendOf('web');
  const read = async () => ((await backend.readLock()) as any).lock;
  const run = org.run('web', 'applying', {
    'status-timestamps': { 'plan-queued-at': '2027-01-01T08:00:00+00:00' },
  });
  org.lock('web', run);
  expect(await read()).toMatchObject({
    id: run.id,
    who: `${run.id} of pipeline`,
    holderAlive: true,
    createdAt: '2027-01-01T08:00:00.000Z',
  });
  await expect(backend.releaseLock(run.id)).rejects.toThrow('still alive');
  run.attributes.status = 'errored';
  expect(await read()).toMatchObject({ holderAlive: false, releasable: true });
  await expect((await backendOf('web', TOKENS.writer)).releaseLock(run.id)).rejects.toMatchObject({
    reason: 'backend-denied',
  });
  org.lock('web', org.add('teams', 'team', { name: 'platform' }), 'Change freeze');
  expect(await read()).toMatchObject({ who: 'team platform', benign: true });
  await expect(backend.releaseLock(run.id)).rejects.toThrow('Nothing was released');
});

test.each([
  ['remote', true, true],
  ['local', true, true],
  ['local', false, false],
])(
  "a person's write in %s execution, with recent runs %s, is outside a run: %s",
  async (mode, hasRuns, outsideRun) => {
    const { links } = hcp.org.adopt('web', web.folder, { 'execution-mode': mode });
    if (!hasRuns) links['current-run'] = null;
    hcp.org.writeState('web', links['current-state-version']!.hidden.text, 'on-call');
    expect((await (await backendOf('web')).peekState())!.header).toMatchObject({
      writtenBy: 'on-call',
      outsideRun,
    });
  },
);

test('the run task answers only what is signed, only to its host, and fails what it cannot judge', async () => {
  hcp.org.adopt('web', web.folder);
  const other = await serveLoopback(() => [200], { tls: true });
  onTestFinished(other.stop);
  const folder = configured({ runTask: { hmacKey: 'key' } }, { environment: 'production' });
  const daemon = await startDaemon([folder, '--role', 'api'], { ...estate.env, ...hcp.env });
  hcp.org.upload('web', web.folder, null);
  const { send, runId } = await hcp.prepareRunTask('web', `${daemon.url}/hooks/hcp`);
  const verdict = async (overrides: object) => {
    hcp.taskResults.clear();
    expect(await send('key', overrides)).toBe(200);
    return eventually(() => hcp.taskResults.get(runId).attributes);
  };

  expect(await send('another key')).toBe(401);
  expect((await daemon.request('POST', '/hooks/hcp')).status).toBe(401);
  expect(await send('key', { access_token: 'test-token', organization_name: 'test-org' })).toBe(200);
  expect(await send('key', { task_result_callback_url: `${other.origin}/callback` })).toBe(400);
  expect(hcp.calls).toEqual([]);
  expect(await verdict({})).toMatchObject({
    status: 'failed',
    message: expect.stringMatching(/Refused: web \(production\).*(VCS|version control)/),
  });
  expect((await verdict({ is_speculative: true })).status).toBe('passed');
  expect((await verdict({ plan_json_api_url: null })).message).toContain('post-plan');
  expect((await verdict({ plan_json_api_url: `${other.origin}/plan` })).status).toBe('failed');
  expect(other.calls).toEqual([]);
  expect(JSON.stringify(await daemon.get('audit')) + daemon.output()).not.toContain(TOKENS.task);
});
