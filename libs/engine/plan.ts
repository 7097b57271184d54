import { rmSync } from 'node:fs';
import { parsePlan, type Plan } from '#formats/plan/plan';
import { messageOf, UserError } from '#util/errors';
import { MEGABYTE } from '#system/files';
import { failureOf, type Fallback } from './causes-of-failure.ts';
import { command, logDiagnostics, type Engine } from './command.ts';
import { describe, readErrors, readEvents } from './diagnostics.ts';
import { ScanFailure } from './failure.ts';
import { run } from './process.ts';

const MAX_PLAN_BYTES = 256 * MEGABYTE;

const PLAN_FILE = '.terraform/driftline.tfplan';
const MODE_FLAGS = { normal: [], 'refresh-only': ['-refresh-only'], 'no-refresh': ['-refresh=false'] };

const PLAN_FAILED: Fallback = {
  reason: 'plan-failed',
  advice: 'The plan failed. Fix the error that it gave.',
};
const SHOW_FAILED: Fallback = { reason: 'plan-unreadable', advice: 'The engine could not show the plan.' };

/** With this warning the engine leaves a resource out of the plan, and still succeeds. */
const LEFT_OUT = /^Failed to decode (resource|prior state)/i;

export type PlanMode = keyof typeof MODE_FLAGS;

/** Plans and reads the result. The exit code tells only success from failure: the verdict is in the JSON. */
export async function plan(engine: Engine, mode: PlanMode): Promise<Plan> {
  const args = ['plan', ...MODE_FLAGS[mode], '-lock=false', '-input=false', '-json', `-out=${PLAN_FILE}`];
  args.push(...(engine.varFiles ?? []).map((file) => `-var-file=${file}`));
  rmSync(`${engine.cwd}/${PLAN_FILE}`, { force: true });
  engine.log(`$ ${engine.binary.name} ${args.join(' ')}`);
  args.push(...(engine.varFlags ?? []).map((name) => `-var=${name}=${engine.env[`TF_VAR_${name}`]}`));
  const { exitCode, stdout, stderr } = await run(engine.binary.path, args, engine);
  const { lines, diagnostics } = readEvents(stdout);
  if (exitCode !== 0) diagnostics.push(...readErrors(stderr));
  for (const line of lines) engine.log(line);
  logDiagnostics(engine, diagnostics);

  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (exitCode === null) {
    throw new ScanFailure('provider-crashed', "The engine was killed. Check the worker's memory.");
  }
  if (exitCode !== 0 || errors.length > 0) throw failureOf(errors, PLAN_FAILED);
  const leftOut = diagnostics.find(({ summary }) => LEFT_OUT.test(summary));
  if (leftOut) {
    const advice = 'The provider cannot read part of the state. Use the version that wrote it.';
    throw new ScanFailure('state-unreadable', `${advice}\n${describe(leftOut)}`);
  }
  return read(await show(engine, PLAN_FILE));
}

export function show(engine: Engine, planFile: string): Promise<string> {
  return command(
    { ...engine, maxOutputBytes: MAX_PLAN_BYTES },
    ['show', '-json', '-no-color', planFile],
    SHOW_FAILED,
  );
}

function read(json: string): Plan {
  try {
    return parsePlan(json, "The engine's plan");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new ScanFailure(
      'plan-unreadable',
      `${messageOf(error)} Check the engine, and any wrapper around it.`,
    );
  }
}
