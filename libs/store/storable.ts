const UNSTORABLE = /[\0\p{Surrogate}]/u;

/** Whether Postgres can hold and compare every text in `value`: none has a NUL or half of a surrogate pair. */
export function isStorable(value: unknown): boolean {
  // Not recursive, because a request chooses its own depth.
  const pending = [value];
  for (const next of pending) {
    if (typeof next === 'string' && UNSTORABLE.test(next)) return false;
    if (typeof next === 'object' && next !== null)
      for (const inner of Object.values(next)) pending.push(inner);
  }
  return true;
}
