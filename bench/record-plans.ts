// Records the plans of test/fixtures/other-providers on real servers.
// Run: scripts/install-lab.sh --all && npx tsx bench/record-plans.ts NAME...
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { packagePath } from '#system/package-root';
import { tempFolder } from '#test/folders';
import { labEnvironment } from '#test/lab';
import { startConsul, startKubernetes, startVault, type Server } from '#test/servers';
import { startPostgres } from './support/postgres-server.ts';

const SERVERS: Record<string, () => Promise<Server>> = {
  kubernetes: startKubernetes,
  helm: startKubernetes,
  vault: startVault,
  consul: startConsul,
  postgres: startPostgres,
};
/** Goes on after a failure, so that one run names every line to fix. */
const EVERY_CHANGE = `trap 'echo "Line $LINENO failed" >&2; failed=1' ERR; . ./changes.sh; exit \${failed:-0}`;
const CONTROLLERS_SETTLE_MS = 3000;

for (const name of process.argv.slice(2)) {
  const fixture = packagePath('test', 'fixtures', 'other-providers', name);
  const cwd = tempFolder();
  cpSync(fixture, cwd, { recursive: true });
  cpSync(path.join(fixture, '..', 'chart'), path.join(cwd, 'chart'), { recursive: true });
  const server = await SERVERS[name.split('-')[0]!]!();
  try {
    const lab = labEnvironment();
    const env = { ...lab, ...server.env, PATH: `${server.bin}:${lab.PATH}` };
    const run = execa({ cwd, env, extendEnv: false });
    const save = (file: string, text: string) =>
      writeFileSync(path.join(fixture, file), text.replaceAll(cwd, '/estate'));
    const record = async (file: string) => {
      await setTimeout(CONTROLLERS_SETTLE_MS);
      await run`terraform plan -no-color -out=tfplan`;
      const plan = JSON.parse((await run`terraform show -json tfplan`).stdout);
      save(file, JSON.stringify({ ...plan, planned_values: {} }));
    };
    await run`terraform init -no-color`;
    await run`terraform apply -no-color -auto-approve -parallelism=${name.startsWith('postgres') ? 1 : 10}`;
    await record('untouched.json');
    await run`bash --norc -uc ${EVERY_CHANGE}`;
    await record('plan.json');

    const code = readFileSync(path.join(cwd, 'main.tf'), 'utf8');
    const all = JSON.parse((await run`terraform providers schema -json`).stdout);
    for (const [source, { resource_schemas }] of Object.entries<any>(all.provider_schemas)) {
      const used = Object.entries(resource_schemas).filter(([type]) => code.includes(`"${type}"`));
      all.provider_schemas[source] = { resource_schemas: Object.fromEntries(used) };
    }
    const isProse = (key: string, value: unknown) =>
      key.startsWith('description') && typeof value === 'string';
    save(
      'schema.json',
      JSON.stringify(all, (key, value) => (isProse(key, value) ? undefined : value)),
    );
    console.log(`Recorded ${name}`);
  } catch (error) {
    console.error(`${name}: ${String((error as { stderr?: string }).stderr || error)}`);
    process.exitCode = 1;
  } finally {
    await server.stop();
  }
}
