import { analyseSketch, type Sketch } from './plans.ts';

/** What happened, the resources, and what is then actionable in the first of them, with its harm. */
export type Story = [story: string, sketches: Sketch[], expected: string];

export const QUIET = '';

/** A change by hand that the next apply reverts. */
export function reverted(
  address: string,
  state: Record<string, unknown>,
  cloud: Record<string, unknown>,
): Sketch {
  const sets = Object.fromEntries(Object.keys(state).map((name) => [name, []]));
  return { address, state: { id: 'one', ...state }, cloud, plan: state, sets };
}

/** A new value in the cloud that the code does not set and the next apply leaves. */
export function read(
  address: string,
  state: Record<string, unknown>,
  cloud: Record<string, unknown>,
): Sketch {
  return { address, state: { id: 'one', ...state }, cloud };
}

/** A new value in the cloud, under an argument that the code sets, which the next apply leaves. */
export function tolerated(
  address: string,
  state: Record<string, unknown>,
  cloud: Record<string, unknown>,
): Sketch {
  return { ...reverted(address, state, cloud), plan: undefined };
}

/** An update with no drift behind it. */
export function planned(
  address: string,
  state: Record<string, unknown>,
  plan: Record<string, unknown>,
): Sketch {
  return { ...reverted(address, state, {}), cloud: undefined, plan };
}

/** Another resource of the same state, unchanged. */
export function beside(address: string, state: Record<string, unknown>): Sketch {
  return { address, state: { id: address, ...state } };
}

export function destroyed(address: string): Sketch {
  const entry = { action_reason: 'delete_because_no_resource_config' };
  return { address, state: { id: 'one' }, actions: ['delete'], entry };
}

/** Null where the first resource has no finding at all, not even noise. */
export function toActOn(sketches: Sketch[]): string | null {
  const own = analyseSketch(sketches).findings.filter(({ address }) => address === sketches[0]?.address);
  const lines = own
    .filter(({ actionable }) => actionable)
    .map(({ cause, harm }) => [cause, harm ?? []].flat().join(' '));
  return own.length > 0 ? lines.join() : null;
}
