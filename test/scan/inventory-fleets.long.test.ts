import path from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openStore } from '#db/open';
import { inventoryRequest, inventoryTask } from '#features/inventory/list.task';
import { inCommand } from '#features/scheduling/run-task.job';
import { loadConfig } from '#config/load';
import { versionsFile } from '#test/aws-estate';
import { driftline } from '#test/cli';
import { startDaemon } from '#test/daemon';
import { testStore } from '#test/database';
import { Estate } from '#test/demo';
import { tempFolder, writeFiles } from '#test/folders';
import { startHcp, TOKENS } from '#test/hcp/server';
import { fencedEnvironment, inventory } from '#test/inventory';
import { eventually, labProgram, startMoto, type Moto } from '#test/lab';

const ACCOUNT = '123456789012';
const TOPIC = 'resource "aws_sns_topic" "main" {\n  name = "main"\n}\n';
const ENCRYPTION = `
terraform {
  encryption {
    key_provider "pbkdf2" "main" { passphrase = "a passphrase for the lab" }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
  }
}
`;

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto.stop());

/** Applies a topic in a region of its own, and makes another there by hand. */
async function estateIn(
  region: string,
  files: Record<string, string>,
  program: string,
  settings: object = {},
) {
  const { env, strays } = await fencedEnvironment(moto.endpoint);
  const config = { inventory: { types: ['aws_sns_topic'] }, attribution: { enabled: false }, ...settings };
  const fleet = tempFolder({ 'driftline.yaml': JSON.stringify(config), ...files });
  const run = execa({
    cwd: path.join(fleet, 'app'),
    env: { ...env, TG_NON_INTERACTIVE: 'true' },
    extendEnv: false,
  });
  await run`${program} init`;
  await run`${program} apply -auto-approve`;
  await fetch(moto.endpoint, {
    method: 'POST',
    headers: {
      authorization: `AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/${region}/sns/aws4_request`,
    },
    body: new URLSearchParams({ Action: 'CreateTopic', Name: 'by-hand' }),
  });
  const found = {
    exitCode: 2,
    scopes: [{ account: ACCOUNT, region, managed: 1, unmanaged: 1, failed: [] }],
    actionable: [{ id: `arn:aws:sns:${region}:${ACCOUNT}:by-hand` }],
  };
  return { fleet, env, strays, found, config };
}

const provider = (region: string) => `${versionsFile('5.84.0')}provider "aws" {\n  region = "${region}"\n}\n`;

test('under OpenTofu, with an encrypted state', async () => {
  const files = { 'app/main.tf': provider('eu-west-1') + TOPIC + ENCRYPTION };
  const { fleet, env, strays, found } = await estateIn('eu-west-1', files, 'tofu', {
    defaults: { engine: 'tofu' },
  });
  expect(await inventory(fleet, env)).toMatchObject(found);
  expect(strays).toEqual([]);
});

test('under the oldest Terraform', async () => {
  const oldest = labProgram('terraform-oldest', 'terraform');
  const files = {
    'app/main.tf': `${provider('eu-west-2')}${TOPIC}terraform {\n  required_version = "~> 1.5.0"\n}\n`,
  };
  const { fleet, env, found } = await estateIn('eu-west-2', files, oldest);
  const PATH = path.dirname(oldest) + path.delimiter + env.PATH;
  expect(await inventory(fleet, { ...env, PATH })).toMatchObject(found);
});

test('for a Terragrunt unit, whose provider block is generated', async () => {
  const unit = `
    terraform { source = "../modules//topic" }
    inputs = { region = "eu-west-3" }
    remote_state {
      backend  = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config   = { path = "${tempFolder()}/app.tfstate" }
    }
    generate "provider" {
      path      = "provider.tf"
      if_exists = "overwrite"
      contents  = <<EOF
variable "region" {}
variable "endpoint" { default = "${moto.endpoint}" }
provider "aws" {
  region = var.region
  endpoints {
    sns = var.endpoint
    sts = var.endpoint
  }
}
EOF
    }`;
  const files = { 'app/terragrunt.hcl': unit, 'modules/topic/main.tf': versionsFile('5.84.0') + TOPIC };
  const { fleet, env, found } = await estateIn('eu-west-3', files, 'terragrunt');
  expect(await inventory(fleet, env)).toMatchObject(found);
});

test("for a workspace that HCP Terraform plans, on its account's credentials", async () => {
  const files = { 'app/main.tf': provider('eu-north-1') + TOPIC };
  const { fleet, env, found, config } = await estateIn('eu-north-1', files, 'terraform');
  const hcp = await startHcp('terraform', env);
  onTestFinished(() => hcp.stop());
  hcp.org.adopt('app', path.join(fleet, 'app'));
  const run = (accounts: object, more: Record<string, string> = {}) =>
    inventory(
      tempFolder({
        'driftline.yaml': JSON.stringify({
          ...config,
          accounts,
          sources: [{ hcp: 'acme', hostname: hcp.hostname }],
        }),
      }),
      { ...env, ...hcp.env, TFE_HOSTNAME: hcp.hostname, TFE_TOKEN: TOKENS.admin, ...more },
    );
  const keyless = await run({}, { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' });
  expect(keyless).toMatchObject({ exitCode: 1, unmanaged: [] });
  expect(keyless.failed[0]).toMatchObject({ type: '*', reason: 'credentials-missing' });
  expect(await run({ prod: { aws: { roleArn: `arn:aws:iam::${ACCOUNT}:role/reader` } } })).toMatchObject(
    found,
  );
  expect(hcp.queued()).toEqual([]);
});

/** Two accounts of `driftline.yaml` with a group each in one cloud account, and a rule added to each group by hand. */
async function sharedAccount() {
  const estate = new Estate();
  const names = ['data', 'web'];
  for (const name of names) {
    const workspace = await estate.add(name, 'resource "demo_security_group" "main" {}\n');
    const security_group_id = workspace.idOf('demo_security_group.main');
    await estate.cloud.edit(({ objects }) => (objects[`sgr-${name}`] = { security_group_id, port: 22 }));
  }
  const config = {
    accounts: { data: {}, web: {} },
    sources: [{ path: '.', workspaces: names.map((account) => ({ match: account, account })) }],
  };
  writeFiles(estate.folder, { 'driftline.yaml': JSON.stringify(config) });
  const lists = () =>
    estate.cloud.calls().filter(({ call, id }) => call === 'list' && id === 'volume').length;
  return { estate, lists };
}

test.each([
  ['have every account', [[], []], 1],
  [
    'have an account each',
    [
      ['--accounts', 'data'],
      ['--accounts', 'web'],
    ],
    2,
  ],
])('two workers that %s list a cloud account that they share', async (_, workers, listsARun) => {
  const { estate, lists } = await sharedAccount();
  const env = { ...estate.env, DATABASE_URL: (await testStore()).url, DRIFTLINE_INVENTORY_DELAY: '1h' };
  const start = (...args: string[]) =>
    startDaemon([estate.folder, '--role', ...args], { ...env, DRIFTLINE_DATA_DIR: tempFolder() });
  const [api] = await Promise.all([start('api'), ...workers.map((args) => start('worker', ...args))]);
  for (const name of ['data', 'web']) await api.workspace(name);
  const listNow = async () => {
    await api.post('inventory/runs');
    await eventually(async () => expect(await api.get('inventory')).toMatchObject({ running: false }));
    const { items } = await api.get('inventory/objects?status=unmanaged,unknown');
    return items
      .map(({ id, status, attachedTo }: any) => `${id} ${status} ${attachedTo?.workspace}`)
      .toSorted();
  };

  expect(await listNow()).toEqual(['sgr-data unmanaged data', 'sgr-web unmanaged web']);
  expect(lists()).toBe(listsARun);
  await estate.cloud.edit(({ objects }) => delete objects['sgr-web']);
  expect(await listNow()).toEqual(['sgr-data unmanaged data']);
  expect(lists()).toBe(2 * listsARun);
  expect(await api.get('inventory?history=total')).toMatchObject({
    history: [{ account: '*', managed: 2, unmanaged: 1, unknown: 0 }],
  });
});

test('the command waits while an inventory of its account is running', async () => {
  const { estate, lists } = await sharedAccount();
  const dataDir = estate.env.DRIFTLINE_DATA_DIR;
  await using store = await openStore(dataDir);
  const context: any = {
    ...{ db: store.db, databaseUrl: store.url, dataDir },
    ...{ config: loadConfig(estate.folder), signal: new AbortController().signal },
  };
  const hold = async () => {
    const command = driftline(['inventory', estate.folder, '--workspace', 'web'], { env: estate.env });
    let said = '';
    command.stderr.on('data', (text) => (said += text));
    await eventually(() => expect(said).toContain('Not begun yet'));
    expect(lists()).toBe(0);
    return { command };
  };
  const [held] = await inCommand(context, ['web'], (account, runHere) =>
    runHere({ ...inventoryTask, run: hold }, inventoryRequest(account)),
  );
  expect(await held!.command).toMatchObject({ exitCode: 2 });
  expect(lists()).toBe(1);
});
