import type { Finding } from '#contracts/finding';
import type { Result } from '#contracts/result';
import { childOf } from '#formats/json';
import { analyseContext, masked } from '../analyse.ts';
import { createContext, type AnalysisInput, type Context } from '../context.ts';
import { looseEntries } from './entries.ts';
import { indexedObjects, type IndexedObject } from './indexed-object.ts';
import { saltOf } from './movement.ts';
import { rememberObjects } from './remember.ts';
import { fingerprint, type Seen } from './seen.ts';
import { undeclaredSettings } from './settings.ts';

/** The part of a snapshot that a scan learns from its plan, for the fleet and for the next scan. */
export interface Learned {
  objects: IndexedObject[];
  seen: Seen;
}

/** Masked values all look alike, and whoever accepts one must hear when it changes. */
function withFingerprints(finding: Finding, context: Context, salt: string): Finding {
  const actual = context.byAddress.get(finding.address)?.actual ?? null;
  const diff = finding.diff.map((one) =>
    one.sensitive && one.origin === 'drift'
      ? {
          ...one,
          fingerprint: fingerprint(salt, finding.address + one.attribute, childOf(actual, one.attribute)),
        }
      : one,
  );
  return { ...finding, diff };
}

/**
 * As `analyse`, for a workspace of a fleet. The result lacks what only the fleet can judge, which is in
 * `seen.entries`. `salt` is used unless the history has one.
 */
export function analyseScan(input: AnalysisInput & { salt: string }): { result: Result; learned: Learned } {
  const context = createContext(input);
  const salt = saltOf(context) ?? input.salt;
  const result = analyseContext(context);
  const findings = result.findings.map((finding) => withFingerprints(finding, context, salt));
  const loose = [...looseEntries(context, salt), ...undeclaredSettings(context, findings)];
  const entries = loose.map(({ finding, ...entry }) => ({
    ...entry,
    finding: finding && masked(withFingerprints(finding, context, salt), context.masks),
  }));
  const objects = rememberObjects(context, findings, salt);
  const seen = { salt, objects, entries, stateWasCurrent: context.plan.drift.length === 0 };
  return { result: { ...result, findings }, learned: { objects: indexedObjects(context), seen } };
}
