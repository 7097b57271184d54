import { z } from 'zod';
import type { Severity } from './finding.ts';

export const AlertKind = z.enum(['drift', 'shift', 'canary', 'hold', 'lock', 'anomaly', 'unknown', 'report']);
export type AlertKind = z.infer<typeof AlertKind>;

/** Something a team may need to hear about. No field holds an attribute value. */
export interface Alert {
  kind: AlertKind;
  transition: 'opened' | 'worsened' | 'resolved';
  /** Names the thing through its life, such as `lock:12`, so that a resolution finds its first message. */
  subject: string;
  /** The row that people triage, such as `finding:12`, where the subject outlives it. */
  record?: string;
  /** What is wrong with it, such as its attributes. One that a channel has not heard of is news. */
  marks?: string[];
  /** It is resolved only in that Driftline no longer follows it. */
  dismissed?: boolean;
  /** Alerts that share a key have one cause, and become one message. */
  groupKey: string;
  severity: Severity;
  /** The workspaces concerned, which decide the route. */
  workspaceIds: string[];
  title: string;
  /** The worst first. */
  details: string[];
  nextStep: string | null;
  /** A dashboard path, such as `/locks/12`. */
  path: string;
}
