import { childOf, valueAt, type Json } from '#formats/json';
import { isZero } from '../../diff/compare.ts';
import type { Difference } from '../../diff/diff.ts';
import { effectiveType } from '../../diff/documents.ts';
import { plain } from '../../risk/access-rule.ts';
import { namesIn } from '../../risk/grants.ts';
import { textsAt } from '../../risk/widening.ts';
import { applyLeaves } from '../../source.ts';
import type { Subject } from '../../subject.ts';

/** The Kubernetes object itself: a manifest keeps it under `object`. */
export function objectOf({ type, actual }: Subject): Json {
  return type === 'kubernetes_manifest' ? childOf(actual, 'object') : actual;
}

/** Such as `persistentvolumeclaim spec.volumename`, for a typed resource and a manifest alike. */
export function fieldOf({ path }: Difference, subject: Subject): string {
  const names = namesIn(path[0] === 'object' ? path.slice(1) : path);
  return plain(`${effectiveType(subject).replace('kubernetes_', '')} ${names.join('.')}`);
}

/** Whether the apply would write a value of the code's own here, not just clear the field. */
export function codeSets({ path, before }: Difference, subject: Subject): boolean {
  if (subject.type === 'kubernetes_manifest')
    return valueAt(childOf(subject.actual, 'manifest'), path.slice(1)) !== null;
  return applyLeaves(subject, path) === null
    ? !isZero(before)
    : applyLeaves(subject, path) === false && !isZero(valueAt(subject.planned, path));
}

export function nameOf(type: string, object: Json, name: string[]): string {
  return [type, textsAt(object, 'metadata', 'namespace').join() || 'default', ...name].join(' ');
}
