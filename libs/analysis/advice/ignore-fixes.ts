import type { AttributeDiff, Finding, Fix } from '#contracts/finding';
import { formatPath, parsePath } from '#formats/attribute-path';
import type { Json } from '#formats/json';
import { isTimestamp } from '../causes/volatile.ts';
import { unique } from '#util/collections';
import type { Context } from '../context.ts';
import { isLabel, originalOf } from '../diff/copies.ts';
import { isFlapping } from '../causes/flapping.ts';
import { ignoreOf, isReadOnly, sourceOf } from '../source.ts';
import type { Draft } from '../causes/cause.ts';

/** A value that something rewrites, as opposed to one that was added, removed or changed once. */
function isRewritten(diff: AttributeDiff): boolean {
  // A time in a label is a tool's stamp. In a setting, such as an expiry, it is someone's choice.
  const isStamp = isLabel(parsePath(diff.path)) && diff.before !== null && isTimestamp(diff.after as Json);
  return isFlapping(diff) || isStamp;
}

/** The narrowest ignore that quiets what flaps, in place of a blanket one or of none. */
export function ignoreFixes(finding: Finding, { subject, judged }: Draft, context: Context): Fix[] {
  const drift = finding.diff.filter(({ origin }) => origin === 'drift');
  if (finding.cause === 'representation-only') {
    const restless = unique(drift.filter(isFlapping).map(({ path }) => path));
    const code = [
      'ignore:',
      `  - address: ${JSON.stringify(subject.address)}`,
      `    attributes: ${JSON.stringify(restless)}`,
      '    reason: Changes by itself',
      '    owner: TEAM',
      '    expiresAt: YYYY-MM-DD',
    ].join('\n');
    const title = 'Add an ignore rule to driftline.yaml: ignore_changes has no effect on a read-only value';
    return restless.length > 0 ? [{ kind: 'ignore', title, code, location: null }] : [];
  }
  const contested = new Set(
    judged
      .filter(({ verdict }) => verdict.pattern === 'contested')
      .map(({ difference }) => context.masks.difference(subject, difference).path),
  );
  if (finding.cause !== 'out-of-band-change' || (!finding.actionable && contested.size === 0)) return [];

  const ignoring = (path: string): ReturnType<typeof ignoreOf> => ignoreOf(context, subject, parsePath(path));
  const blankets = unique(
    drift
      .flatMap(({ path }) => ignoring(path) ?? [])
      .filter(({ blanket }) => blanket)
      .map(({ entry }) => entry),
  );
  const scales = ({ path }: AttributeDiff): boolean =>
    context.knowledge.has('elastic', subject.type, parsePath(path));
  const rewritten = (
    drift.length > 0 ? drift : finding.diff.filter(({ path }) => contested.has(path))
  ).filter(
    (diff) =>
      (isRewritten(diff) || scales(diff) || contested.has(diff.path)) &&
      isReadOnly(subject, parsePath(diff.path)) !== true &&
      ignoring(diff.path)?.blanket !== false,
  );
  const narrow = unique(rewritten.map(({ path }) => formatPath(originalOf(parsePath(path)))));
  if (blankets.length === 0 && (narrow.length === 0 || finding.harm === 'exposure')) return [];

  const source = sourceOf(context, subject.address);
  const kept = (source?.lifecycle.ignoreChanges ?? []).filter((entry) => !blankets.includes(entry));
  const location =
    source?.lifecycle.ignoreChangesLocation ?? source?.lifecycle.location ?? source?.location ?? null;
  const what = contested.size > 0 ? 'a controller sets' : 'the cloud scales or patches, if it is meant to';
  const title =
    blankets.length > 0
      ? 'Narrow ignore_changes to what keeps changing, so that an apply repairs the rest'
      : `Ignore only the value that ${rewritten.some(isRewritten) ? 'keeps changing' : what}`;
  return [{ kind: 'ignore', title, code: `ignore_changes = [${[...kept, ...narrow].join(', ')}]`, location }];
}
