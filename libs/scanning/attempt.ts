import { AccessError } from '#cloud/access-error';
import type { Workspace } from '#config/workspace';
import type { Result } from '#contracts/result';
import type { StateHeader } from '#contracts/state';
import { DISK_FULL } from '#engine/causes-of-failure';
import { REASONS, ScanFailure, type Retry } from '#engine/failure';
import { messageOf, UserError } from '#system/errors';
import type { Context } from './engine-choice.ts';
import type { ScanOutcome } from './outcome.ts';
import { ScanLog } from './scan-log.ts';

const MAX_MESSAGE_CHARACTERS = 2000;

/** One try at a workspace. It keeps what was learned on the way, which is worth having after a failure too. */
export interface Attempt extends Context {
  log: ScanLog;
  commit: string | null;
  state: StateHeader | null;
  providers: Record<string, string>;
}

export type Verdict = Pick<ScanOutcome, 'result' | 'snapshot'>;

/** Runs `work` under the workspace's timeout. Whatever goes wrong becomes an `unknown` result. */
export async function attemptOn(
  workspace: Workspace,
  { config, dataDir, signal: outer }: Context,
  work: (attempt: Attempt) => Promise<Verdict>,
): Promise<ScanOutcome> {
  const startedAt = new Date();
  const started = performance.now();
  const { signal, release } = deadline(workspace.timeoutMs, outer);
  const attempt: Attempt = {
    config,
    dataDir,
    signal,
    log: new ScanLog(),
    commit: null,
    state: null,
    providers: {},
  };
  const failed = (fault: Fault): Verdict & { retry: Retry | null } => ({
    result: unknownResult(workspace, attempt, fault),
    snapshot: null,
    retry: fault.retry,
  });
  const ending = workspace.problem
    ? failed({ ...workspace.problem, retry: null })
    : await work(attempt).then(
        (verdict) => ({ ...verdict, retry: null }),
        (error: unknown) => failed(faultOf(signal.aborted ? signal.reason : error, attempt)),
      );
  release();
  const { commit, state, log } = attempt;
  return {
    ...ending,
    commit,
    state,
    startedAt,
    durationMs: Math.round(performance.now() - started),
    log: log.text(),
  };
}

/** `AbortSignal.any` would keep every scan reachable from the daemon's one long-lived signal. */
function deadline(timeoutMs: number, outer: AbortSignal): { signal: AbortSignal; release: () => void } {
  const controller = new AbortController();
  const late = `The scan did not end within ${timeoutMs / 1000} s and was stopped. Look for a provider that hangs, or raise the workspace's timeout.`;
  const timer = setTimeout(() => controller.abort(new ScanFailure('timeout', late)), timeoutMs);
  const cancel = (): void =>
    controller.abort(new ScanFailure('cancelled', 'The scan was stopped. Scan again.'));
  if (outer.aborted) cancel();
  outer.addEventListener('abort', cancel);
  const release = (): void => {
    clearTimeout(timer);
    outer.removeEventListener('abort', cancel);
  };
  return { signal: controller.signal, release };
}

interface Fault {
  reason: string;
  message: string;
  retry: Retry | null;
}

function faultOf(error: unknown, attempt: Attempt): Fault {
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

function unknownResult({ name }: Workspace, { log, providers }: Attempt, { reason, message }: Fault): Result {
  return {
    name,
    status: 'unknown',
    reason,
    message: log.redact(message, MAX_MESSAGE_CHARACTERS),
    via: 'plan',
    providers,
    findings: [],
    moves: [],
    failedChecks: [],
    notes: [],
  };
}
