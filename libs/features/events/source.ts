import type { Alert } from '#contracts/alert';
import type { EventSourceStatus } from '#contracts/events';
import { sha256 } from '#util/digest';

export type Source = Pick<EventSourceStatus, 'name' | 'kind'>;

export interface SourceProblem {
  /** What is wrong and what to do. */
  text: string;
  /** Trying again will not help, as with a missing permission. */
  lasting: boolean;
}

const PASSING_FAULT_MS = 5 * 60_000;

export function queueSource(queueUrl: string): Source {
  return { kind: 'sqs', name: queueUrl };
}

export function trailSource(account: string | null, region: string): Source {
  return { kind: 'cloudTrail', name: `CloudTrail in ${region}${account === null ? '' : ` of ${account}`}` };
}

/** A lasting fault alerts when it is met a second time, and any other after five minutes. */
export function isWorthAlert({ lasting }: SourceProblem, failingSince: Date | null, now: Date): boolean {
  return failingSince !== null && (lasting || now.getTime() - failingSince.getTime() >= PASSING_FAULT_MS);
}

/** `problem` is null for a source that works again. */
export function sourceAlert({ name, kind }: Source, problem: string | null): Alert {
  return {
    kind: 'events',
    transition: problem ? 'opened' : 'resolved',
    subject: `events:${sha256(name).slice(0, 20)}`,
    groupKey: `events:${kind}`,
    severity: 'medium',
    workspaceIds: [],
    title: problem ? 'Cloud events are not arriving' : 'Cloud events are arriving again',
    details: [problem ? `${name}: ${problem}` : name],
    nextStep: problem && 'Fix this fault. Until then, drift there is found only by scheduled scans.',
    path: '/system?tab=events',
  };
}
