// Estates in test/fixtures/fix-estates: applied on moto, changed by their drifts.py, fixed, and planned as a user would.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { FixResult } from '#contracts/fix';
import { packagePath } from '#system/package-root';
import { driftline } from './cli.ts';
import { tempFolder } from './folders.ts';
import { commitAll } from './git.ts';
import { labEnvironment, labProgram } from './lab.ts';

interface Root {
  folder: string;
  workspace?: string;
  varFile?: string;
}

export const ESTATES = packagePath('test', 'fixtures', 'fix-estates');

/** A change in the code that awaits its apply, and so no drift. */
const PENDING_IMPORT = 'Is imported into the state.';

const resourcesOf = (module: any): any[] => [
  ...(module.resources ?? []),
  ...(module.child_modules ?? []).flatMap(resourcesOf),
];

export class FixEstate {
  readonly folder = tempFolder();
  readonly env;
  private readonly roots: Root[];

  constructor(
    readonly name: string,
    endpoint: string,
  ) {
    cpSync(path.join(ESTATES, name), this.folder, { recursive: true });
    this.roots = JSON.parse(readFileSync(path.join(this.folder, 'estate.json'), 'utf8'));
    this.env = {
      ...labEnvironment(endpoint),
      AWS_DEFAULT_REGION: 'us-east-1',
      DRIFTLINE_DATA_DIR: tempFolder(),
      DRIFTLINE_KEY_DIR: tempFolder(),
    };
  }

  private async engine({ folder, workspace, varFile }: Root, command: string, ...args: string[]) {
    const cwd = path.join(this.folder, folder);
    const all = [
      command,
      ...(varFile && ['apply', 'plan'].includes(command) ? [`-var-file=${varFile}`] : []),
      ...args,
    ];
    const env = { ...this.env, ...(workspace && command !== 'init' && { TF_WORKSPACE: workspace }) };
    const run = execa({ cwd, env, extendEnv: false });
    const isUnit = existsSync(path.join(cwd, 'terragrunt.hcl'));
    return (
      await (isUnit
        ? run('terragrunt', ['run', '--tf-path=terraform', '--tf-forward-stdout', '--', ...all])
        : run('terraform', all))
    ).stdout;
  }

  /** Returns the resources that were changed, once for each drift. */
  async applyAndDrift(): Promise<{ workspace: string; address: string }[]> {
    writeFileSync(path.join(this.folder, '.gitignore'), '.terraform\n.terragrunt-cache\n*.tfstate*\n');
    for (const root of this.roots) await this.engine(root, 'init', '-input=false');
    // An apply mostly waits, so they run together.
    const states = await Promise.all(
      this.roots.map(async (root) => {
        await this.engine(root, 'apply', '-auto-approve', '-input=false', '-parallelism=40', '-no-color');
        const { values } = JSON.parse(await this.engine(root, 'show', '-json'));
        const ids = resourcesOf(values.root_module).map((resource) => [resource.address, resource.values.id]);
        return [root.workspace ?? root.folder, Object.fromEntries(ids)];
      }),
    );
    await commitAll(this.folder);
    const script = [packagePath('test', 'support', 'fix-drifts.py'), path.join(this.folder, 'drifts.py')];
    const input = JSON.stringify(Object.fromEntries(states));
    return JSON.parse(
      (await execa(labProgram('moto', 'python'), script, { env: this.env, extendEnv: false, input })).stdout,
    );
  }

  async fix(...args: string[]): Promise<FixResult & { log: string }> {
    const { stdout, stderr, exitCode } = await driftline(
      ['fix', this.folder, '--accept-exposures', '--json', ...args],
      { env: this.env },
    );
    if (exitCode === 1) throw new Error(String(stderr));
    return { ...JSON.parse(String(stdout)).fixes[0], log: stderr };
  }

  async apply(patch: string) {
    if (patch !== '') await execa('git', ['apply'], { cwd: this.folder, input: patch });
  }

  /** What the user's own plans would change, imports apart. */
  async planned(): Promise<{ workspace: string; address: string }[]> {
    const changes = [];
    for (const root of this.roots) {
      const events = (await this.engine(root, 'plan', '-json', '-input=false'))
        .split('\n')
        .filter((line) => line.startsWith('{'));
      for (const { type, change } of events.map((line) => JSON.parse(line))) {
        if (type === 'planned_change' && !['import', 'read', 'move'].includes(change.action))
          changes.push({ workspace: root.workspace ?? root.folder, address: change.resource.addr });
      }
    }
    return changes;
  }

  async openAfterScan(): Promise<string[]> {
    const { stdout } = await driftline(['scan', this.folder, '--json'], { env: this.env });
    return JSON.parse(String(stdout)).workspaces.flatMap(
      ({ name, findings, message }: any) =>
        message ??
        findings
          .filter((one: any) => one.actionable && one.summary !== PENDING_IMPORT)
          .map((one: any) => `${name} ${one.address}: ${one.summary}`),
    );
  }

  /** A drift counts as fixed when the patch claims it and the user's plan leaves its resource alone. */
  async score(requestsSoFar = () => 0) {
    const drifts = await this.applyAndDrift();
    const atStart = requestsSoFar();
    const result = await this.fix();
    const atPatch = requestsSoFar();
    await this.apply(result.patch);
    const planned = await this.planned();
    const requests = { fix: atPatch - atStart, plan: requestsSoFar() - atPatch };
    const open = await this.openAfterScan();
    type At = { workspace: string; address: string };
    const isAt = (drift: At) => (other: At) =>
      other.address === drift.address && other.workspace.endsWith(drift.workspace);
    const missed = drifts.filter((drift) => !result.fixed.some(isAt(drift)) || planned.some(isAt(drift)));
    return {
      drifts,
      missed,
      open,
      requests,
      plans: result.log.match(/: planning /g)!.length / this.roots.length,
      result,
      disturbed: planned.filter((change) => !missed.some((drift) => isAt(drift)(change))),
    };
  }
}
