import type { Sketch } from './plans.ts';

type Values = Record<string, unknown>;

export function deleted(address: string, state: Values): Sketch {
  return { address, state: { id: `id-of-${address}`, ...state }, actions: ['delete'] };
}

/** `unknown` maps each argument that is not known until the apply to what it refers to. */
export function created(address: string, plan: Values, unknown: Record<string, string[]> = {}): Sketch {
  const marks = Object.fromEntries(['id', ...Object.keys(unknown)].map((name) => [name, true]));
  return { address, plan, sets: unknown, change: { after_unknown: marks } };
}

/** A counted block whose list goes from `before` to `after`, every change being made in place. */
export function relisted(block: string, before: Values[], after: Values[]): Sketch[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => {
    const [address, old, now] = [`${block}[${index}]`, before[index], after[index]];
    if (!now) return deleted(address, old!);
    if (!old) return created(address, now);
    const same = JSON.stringify(old) === JSON.stringify(now);
    return { address, state: { id: `id-of-${address}`, ...old }, plan: same ? undefined : now };
  });
}

export const named = (names: string[], more: Values = {}) =>
  names.map((Name) => ({ ...more, tags: { Name } }));

/** Subnets and their nameless associations, going from count to for_each. */
export function rekeyed(keys: string[]): Sketch[] {
  return keys.flatMap((key, index) => [
    deleted(`aws_subnet.a[${index}]`, { tags: { Name: key } }),
    deleted(`aws_route_table_association.a[${index}]`, { subnet_id: `id-of-aws_subnet.a[${index}]` }),
    created(`aws_subnet.a["${key}"]`, { tags: { Name: key } }),
    created(`aws_route_table_association.a["${key}"]`, {}, { subnet_id: ['local.subnet_ids', 'each.key'] }),
  ]);
}
