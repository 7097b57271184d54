// Changes by hand on real Kubernetes and Vault servers, which an apply takes into the state and does not repair.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '#system/package-root';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { actionable, Scanner } from '#test/scanner';
import { startKubernetes, startVault, type Server } from '#test/servers';

async function deploy(server: Server, folder: string) {
  onTestFinished(() => void server.stop());
  const lab = labEnvironment();
  const env = { ...lab, ...server.env, DRIFTLINE_DATA_DIR: tempFolder(), DRIFTLINE_KEY_DIR: tempFolder() };
  const run = execa({ cwd: folder, env: { ...env, PATH: `${server.bin}:${lab.PATH}` }, extendEnv: false });
  const apply = () => run`terraform apply -auto-approve`;
  await run`terraform init`;
  await apply();
  const scanner = new Scanner(folder, env, false);
  async function scan() {
    const outcome = await scanner.scan();
    expect(JSON.stringify(outcome)).not.toContain('Plant3d');
    return [outcome.result.status, ...actionable(outcome)];
  }
  expect(await scan()).toEqual(['clean']);
  return { run, apply, scan };
}

test('a release that is upgraded by hand stays open through an apply, until it is rolled back', async () => {
  const folder = tempFolder({
    'main.tf': `
resource "helm_release" "shop" {
  name          = "shop"
  chart         = "\${path.module}/chart"
  wait          = false
  set_sensitive = [{ name = "auth.password", value = "Plant3d-helm-secret" }]
}`,
  });
  cpSync(packagePath('test', 'fixtures', 'other-providers', 'chart'), `${folder}/chart`, { recursive: true });
  const { run, apply, scan } = await deploy(await startKubernetes(), folder);
  const open = ['drifted', 'helm_release.shop out-of-band-change'];

  await run`helm upgrade shop ./chart --reuse-values --set service.type=LoadBalancer`;
  expect(await scan()).toEqual(open);
  await apply();
  expect(await scan()).toEqual(open);
  await run`helm rollback shop 1`;
  expect(await scan()).toEqual(['clean']);
  await apply();
  expect(await scan()).toEqual(['clean']);
});

test('an overwritten secret stays open through an apply, and drift shows behind a plan that fails', async () => {
  const folder = tempFolder({
    'main.tf': `
resource "vault_mount" "apps" {
  path    = "apps"
  type    = "kv"
  options = { version = "2" }
}
resource "vault_kv_secret_v2" "db" {
  mount     = vault_mount.apps.path
  name      = "db"
  data_json = jsonencode({ pass = "Plant3d-first" })
}
resource "vault_mount" "transit" {
  path = "transit"
  type = "transit"
}
resource "vault_transit_secret_backend_key" "cards" {
  backend = vault_mount.transit.path
  name    = "cards"
}`,
  });
  const { run, apply, scan } = await deploy(await startVault(), folder);
  const secret = 'vault_kv_secret_v2.db out-of-band-change';

  await run`vault kv put apps/db pass=Plant3d-by-hand`;
  expect(await scan()).toEqual(['drifted', secret]);
  await apply();
  expect(await scan()).toEqual(['drifted', secret]);
  // The provider reads only the secret's version, so it takes an apply that writes the secret to end this.
  writeFileSync(`${folder}/main.tf`, readFileSync(`${folder}/main.tf`, 'utf8').replace('-first', '-second'));
  await apply();
  expect(await scan()).toEqual(['clean']);

  // The provider refuses to plan a key that can be exported back to one that cannot.
  await run`vault write transit/keys/cards/config exportable=true`;
  expect(await scan()).toEqual(['unknown', 'vault_transit_secret_backend_key.cards out-of-band-change']);
});
