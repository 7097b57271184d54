import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import type { BackendSettings } from '#config/workspace';
import { tempFolder, writeFiles } from '../folders.ts';
import { eventually } from '../lab.ts';
import { backendBlock } from './site.ts';

/** A root module on a backend, whose applies can be held open. It needs no provider. */
export class Root {
  private readonly signals = tempFolder();
  private readonly data = tempFolder();

  constructor(
    readonly folder: string,
    backend: BackendSettings,
    private readonly env: Record<string, string>,
    private readonly engine = 'terraform',
  ) {
    writeFiles(folder, {
      'backend.tf': backendBlock(backend),
      'main.tf': `resource "terraform_data" "step" {
  provisioner "local-exec" {
    command = "cd ${this.signals}; touch started; while [ -e hold ]; do sleep 0.1; done"
  }
}\n`,
    });
  }

  run(...args: string[]) {
    const env = { ...this.env, TF_DATA_DIR: this.data };
    return execa(this.engine, args, { cwd: this.folder, env, extendEnv: false, detached: true });
  }

  async apply() {
    await this.run('init', '-input=false');
    await this.run('apply', '-auto-approve', '-input=false');
  }

  /** Starts an apply, and returns once it holds the lock. */
  async holdApply() {
    const [started, hold] = [path.join(this.signals, 'started'), path.join(this.signals, 'hold')];
    rmSync(started, { force: true });
    writeFileSync(hold, '');
    const apply = this.run('apply', '-auto-approve', '-input=false', '-replace=terraform_data.step');
    const ended = apply.catch((error) => error);
    const finish = () => (rmSync(hold, { force: true }), ended);
    onTestFinished(finish);
    await eventually(() => existsSync(started) || Promise.reject(new Error('The apply has not begun')));
    return { finish, kill: () => (process.kill(-apply.pid!, 'SIGKILL'), finish()) };
  }
}

/** For a child's environment: its clock runs this far ahead. */
export function clockAhead(minutes: number) {
  const code = `const Real = Date, ahead = ${minutes * 60_000};
    globalThis.Date = new Proxy(Real, {
      construct: (_, args) => (args.length ? new Real(...args) : new Real(Real.now() + ahead)),
      get: (_, name) => (name === 'now' ? () => Real.now() + ahead : Real[name]),
    });`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code).replaceAll("'", '%27')}` };
}
