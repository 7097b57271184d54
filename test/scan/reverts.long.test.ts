// Each command that a finding gives is run as it stands, by a shell, with the real client.
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { driftline } from '#test/cli';
import { FixEstate } from '#test/fix-estates';
import { tempFolder } from '#test/folders';
import { labEnvironment, labProgram, startMoto } from '#test/lab';
import { startKubernetes } from '#test/servers';

async function openFindings(folder: string, env: Record<string, string>): Promise<any[]> {
  const { stdout } = await driftline(['scan', folder, '--json'], { env });
  const [{ findings, message }] = JSON.parse(String(stdout)).workspaces;
  expect(message).toBeNull();
  return findings.filter(({ actionable }: any) => actionable);
}

async function revert(findings: any[], env: Record<string, string>, bin: string) {
  const commands = findings.map(
    ({ address, fixes }) => fixes[0].code ?? `# ${address} has no command\nfalse`,
  );
  await execa('sh', ['-ec', commands.join('\n')], {
    env: { ...env, PATH: `${bin}:${env.PATH}` },
    extendEnv: false,
  });
}

test('the aws commands take back what was added by hand, and nothing else', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const estate = new FixEstate('reverts', moto.endpoint);
  const { folder, env } = estate;
  const findings = async () => {
    await driftline(['inventory', folder], { env });
    return openFindings(folder, env);
  };
  const drifts = await estate.applyAndDrift();
  const open = await findings();
  expect(new Set(open.map(({ address }) => address))).toEqual(new Set(drifts.map(({ address }) => address)));

  await revert(open, env, path.dirname(labProgram('awscli', 'aws')));
  expect((await findings()).map(({ summary }) => summary)).toEqual([]);
});

test('the kubectl command takes back what was added to a manifest', async () => {
  const cluster = await startKubernetes();
  onTestFinished(() => cluster.stop());
  const folder = tempFolder({
    'main.tf': `provider "kubernetes" {}
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "web", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "web" } }
      template = {
        metadata = { labels = { app = "web" } }
        spec     = { containers = [for name in ["web", "proxy"] : { name = name, image = "registry.example.test/web:1" }] }
      }
    }
  }
}
`,
  });
  const env = {
    ...labEnvironment(),
    ...cluster.env,
    DRIFTLINE_DATA_DIR: tempFolder(),
    DRIFTLINE_KEY_DIR: tempFolder(),
  };
  const run = execa({ cwd: folder, env: { ...env, PATH: `${cluster.bin}:${env.PATH}` }, extendEnv: false });
  const podSpec = async () =>
    JSON.parse((await run`kubectl get deploy/web -o jsonpath={.spec.template.spec}`).stdout);
  await run`terraform init`;
  await run`terraform apply -auto-approve`;
  const applied = await podSpec();
  const proxy = {
    name: 'proxy',
    securityContext: { privileged: true },
    env: [{ name: 'MODE', value: "it's on" }],
  };
  const spec = { hostNetwork: true, securityContext: { runAsUser: 0 }, containers: [proxy] };
  await run`kubectl patch deploy/web -p ${JSON.stringify({ spec: { template: { spec } } })}`;
  const open = await openFindings(folder, env);
  expect(open).not.toEqual([]);

  await revert(open, env, cluster.bin);
  expect(await openFindings(folder, env)).toEqual([]);
  // An object whose only field is removed stays, and is empty.
  applied.containers[1].securityContext = {};
  expect(await podSpec()).toEqual(applied);
});
