import { afterEach, vi } from 'vitest';
import { statusOf } from '#analysis/analyse';
import { judgedAlone } from './judged-alone.ts';
import { loadConfig } from '#config/load';
import { resolveFleet } from '#scanning/fleet';
import type { PreviousScan, ScanOutcome } from '#scanning/outcome';
import { scanWorkspace } from '#scanning/scan';

afterEach(() => void vi.unstubAllEnvs());

/** Scans in this process and without a database, handing each scan what the last valid one found. */
export class Scanner {
  private readonly previous = new Map<string, PreviousScan>();

  constructor(
    private readonly target: string,
    private readonly env: Record<string, string> & { DRIFTLINE_DATA_DIR: string },
    /** False lets a probe stand in for the engine. */
    public full = true,
  ) {}

  /** Makes `env` this process's whole environment until the test ends. */
  context(signal = new AbortController().signal) {
    const foreign = Object.keys(process.env).filter((name) => !/^(VITEST|DRIFTLINE_(TEST|LAB))/.test(name));
    for (const name of foreign) if (!(name in this.env)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(this.env)) vi.stubEnv(name, value);
    return { config: loadConfig(this.target), dataDir: this.env.DRIFTLINE_DATA_DIR, signal };
  }

  fleet() {
    const context = this.context();
    return resolveFleet(context.config, context);
  }

  async workspace(name?: string) {
    const { workspaces, problems } = await this.fleet();
    const found = workspaces.find((workspace) => name === undefined || workspace.name === name);
    if (found) return found;
    throw new Error(`No ${name} among ${JSON.stringify([workspaces.map((one) => one.name), problems])}`);
  }

  async scan(name?: string, signal?: AbortSignal, only?: string[]): Promise<ScanOutcome> {
    const workspace = await this.workspace(name);
    const previous = this.previous.get(workspace.id) ?? null;
    const outcome = await scanWorkspace(workspace, {
      ...this.context(signal),
      previous,
      full: this.full,
      only,
    });
    const { snapshot, result } = outcome;
    if (!snapshot) return outcome;
    this.previous.set(workspace.id, { snapshot, openFindings: result.findings });
    const findings = judgedAlone(result.findings, snapshot.seen?.entries ?? []);
    return { ...outcome, result: { ...result, findings, status: statusOf(findings) } };
  }
}

/** `address cause` of each finding that needs action. */
export function actionable({ result }: ScanOutcome): string[] {
  return result.findings
    .filter((one) => one.actionable)
    .map(({ address, cause }) => `${address} ${cause}`)
    .toSorted();
}

/** Each plan that a scan ran, by its log. */
export function plansRun({ log }: ScanOutcome): string[] {
  return [...log.matchAll(/^\$ \w+ plan( -refresh-only)?/gm)].map(([, flag]) =>
    flag ? 'refresh-only' : 'normal',
  );
}
