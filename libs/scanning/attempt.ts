import type { Backend } from '#backends/backend';
import { AccessError } from '#cloud/access-error';
import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { Result } from '#contracts/result';
import type { StateHeader } from '#contracts/state';
import { DISK_FULL } from '#engine/causes-of-failure';
import { REASONS, ScanFailure, type Retry } from '#engine/failure';
import { openScratch, type Scratch } from '#engine/scratch';
import { messageOf, UserError } from '#util/errors';
import { PathDenied } from './prepare/denied.ts';
import type { Context } from './prepare/engine-choice.ts';
import type { UnitDisk } from './prepare/sandbox.ts';
import type { ScanOutcome } from './outcome.ts';
import { ScanLog } from './scan-log.ts';

const MAX_MESSAGE_CHARACTERS = 2000;
const MAX_COPIES = 6;

/** One try at a workspace. It keeps what was learned on the way, which is worth having after a failure too. */
export interface Attempt extends Context {
  log: ScanLog;
  commit: string | null;
  state: StateHeader | null;
  providers: Record<string, string>;
  backend?: Backend;
  /** What the state's children declare, where there is no plan to say more. */
  declared?: ScanOutcome['declared'];
  /** Drift that was read although the plan failed. */
  drift?: Finding[];
  /** Paths that a program asked for and may have, which the next copy takes in. */
  askedFor: Set<string>;
  /** Where Terragrunt prepared the unit. */
  unit?: UnitDisk;
  /** Texts that stand in for the source's files in every copy, by their real paths. */
  edits?: ReadonlyMap<string, string>;
  /** A private folder that lasts until the attempt ends. */
  scratch(name: string): Promise<string>;
}

export type Judgement = Pick<ScanOutcome, 'result' | 'snapshot' | 'partial' | 'reads'>;

/** Runs `work` under the workspace's timeout. Whatever goes wrong becomes an `unknown` result. */
export async function attemptOn(
  workspace: Workspace,
  context: Context,
  work: (attempt: Attempt) => Promise<Judgement>,
): Promise<ScanOutcome> {
  const startedAt = new Date();
  const started = performance.now();
  await using attempt = beginAttempt(workspace, context);
  const failed = (fault: Fault): Judgement & { retry: Retry | null } => ({
    result: unknownResult(workspace, attempt, fault),
    snapshot: null,
    retry: fault.retry,
  });
  const ending = workspace.problem
    ? failed({ ...workspace.problem, retry: null })
    : await withFilesAskedFor(attempt, work).then(
        (judgement) => ({ ...judgement, retry: null }),
        (error: unknown) => failed(faultOf(error, attempt)),
      );
  const { commit, state, log, declared } = attempt;
  return {
    ...ending,
    ...(declared && !ending.snapshot && { declared }),
    commit,
    state,
    startedAt,
    durationMs: Math.round(performance.now() - started),
    log: log.text(),
  };
}

/** The same for work that gives no result. Whatever goes wrong is thrown as a redacted `UserError` with a `reason`. */
export async function withAttempt<Value>(
  workspace: Workspace,
  context: Context,
  work: (attempt: Attempt) => Promise<Value>,
): Promise<Value> {
  await using attempt = beginAttempt(workspace, context);
  return await withFilesAskedFor(attempt, work).catch((error: unknown) => {
    const { reason, message } = faultOf(error, attempt);
    throw Object.assign(new UserError(attempt.log.redact(message, MAX_MESSAGE_CHARACTERS)), { reason });
  });
}

/** A copy holds the files that the code is seen to name. Where it needs others, the work starts again with them. */
async function withFilesAskedFor<Value>(
  attempt: Attempt,
  work: (attempt: Attempt) => Promise<Value>,
): Promise<Value> {
  for (let tries = 1; ; tries++) {
    try {
      return await work(attempt);
    } catch (error) {
      const more =
        error instanceof PathDenied ? error.grantable.filter((one) => !attempt.askedFor.has(one)) : [];
      if (more.length === 0 || tries === MAX_COPIES) throw error;
      for (const file of more) attempt.askedFor.add(file);
      attempt.log.write(`Starting again with a copy of ${more.join(', ')}.`);
    }
  }
}

function beginAttempt(
  { timeoutMs }: Workspace,
  { config, dataDir, signal }: Context,
): Attempt & AsyncDisposable {
  // `AbortSignal.any` would keep every scan reachable from the daemon's one long-lived signal.
  const controller = new AbortController();
  const late = `The scan did not end within ${timeoutMs / 1000} s and was stopped. Look for a provider that hangs, or raise the workspace's timeout.`;
  const timer = setTimeout(() => controller.abort(new ScanFailure('timeout', late)), timeoutMs);
  const cancel = (): void =>
    controller.abort(new ScanFailure('cancelled', 'The scan was stopped. Scan again.'));
  if (signal.aborted) cancel();
  signal.addEventListener('abort', cancel);
  const scratches: Scratch[] = [];
  return {
    config,
    dataDir,
    signal: controller.signal,
    log: new ScanLog(),
    commit: null,
    state: null,
    providers: {},
    askedFor: new Set(),
    async scratch(name) {
      const scratch = await openScratch(dataDir, name);
      scratches.push(scratch);
      return scratch.folder;
    },
    async [Symbol.asyncDispose]() {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      // What cannot be removed now is a leftover, which the next scan removes.
      await Promise.allSettled(scratches.map(async (scratch) => scratch[Symbol.asyncDispose]()));
    },
  };
}

interface Fault {
  reason: string;
  message: string;
  retry: Retry | null;
}

function faultOf(thrown: unknown, attempt: Attempt): Fault {
  const error: unknown = attempt.signal.aborted ? attempt.signal.reason : thrown;
  const message = messageOf(error);
  if (error instanceof AccessError) return { reason: error.reason, message, retry: error.retry };
  if (error instanceof ScanFailure) return { reason: error.reason, message, retry: REASONS[error.reason] };
  if (DISK_FULL.pattern.test(message))
    return faultOf(new ScanFailure('disk-full', DISK_FULL.advice), attempt);
  if (error instanceof UserError) return { reason: 'invalid-configuration', message, retry: null };
  attempt.log.write(error instanceof Error ? (error.stack ?? message) : message);
  const advice = "Driftline itself failed. If it does so again, report it with the scan's log.";
  return faultOf(new ScanFailure('internal-error', `${advice}\n${message}`), attempt);
}

function unknownResult(
  { name }: Workspace,
  { log, providers, drift = [] }: Attempt,
  { reason, message }: Fault,
): Result {
  return {
    name,
    status: 'unknown',
    reason,
    message: log.redact(message, MAX_MESSAGE_CHARACTERS),
    via: 'plan',
    providers,
    findings: drift,
    moves: [],
    failedChecks: [],
    notes: [],
  };
}
