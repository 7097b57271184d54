import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { driftline } from './cli.ts';
import { tempFolder, writeFiles } from './folders.ts';

/** A root module that is applied, edited and planned with a real engine. */
export class Refactor {
  readonly folder = tempFolder();
  readonly planFile = path.join(tempFolder(), 'plan.json');

  constructor(
    private readonly env: Record<string, string>,
    private readonly engine = 'terraform',
  ) {}

  run(program: string, args: string[]) {
    return execa(program, args, { cwd: this.folder, env: this.env, extendEnv: false });
  }

  write(files: Record<string, string>) {
    writeFiles(this.folder, files);
  }

  async apply(files: Record<string, string>) {
    this.write(files);
    await this.run(this.engine, ['init', '-input=false']);
    await this.run(this.engine, ['apply', '-auto-approve', '-input=false', '-parallelism=20']);
  }

  /** Plans with `files` edited, and saves the JSON. Returns what the plan does, such as `delete ADDRESS`. */
  async plan(files: Record<string, string> = {}) {
    this.write(files);
    await this.run(this.engine, ['get']);
    await this.run(this.engine, ['plan', '-input=false', '-out=tfplan']);
    const { stdout } = await this.run(this.engine, ['show', '-json', 'tfplan']);
    writeFileSync(this.planFile, stdout);
    const changes: any[] = JSON.parse(stdout).resource_changes;
    return changes
      .map(({ address, change }) => `${change.actions.join('+')} ${address}`)
      .filter((line) => !line.startsWith('no-op'));
  }

  /** Runs `explain` or `gate` on the last plan. */
  driftline(command: string, ...options: string[]) {
    return driftline([command, this.planFile, '--dir', this.folder, ...options], { env: this.env });
  }

  async json(command: string, ...options: string[]) {
    return JSON.parse((await this.driftline(command, '--json', ...options)).stdout);
  }

  async movedBlocks() {
    return `${(await this.driftline('explain', '--moved')).stdout}\n`;
  }
}
