import type { Spellings } from '../provider-spellings.ts';

const FACTORS: Record<string, number> = { m: 0.001, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40 };

/** As Kubernetes writes them. `1.10` is left out, since it may be a version. */
function quantityOf(text: string): number | null {
  const [, amount, unit = ''] = /^(\d{1,12}(?:\.(?:0|\d*[1-9]))?)(m|[KMGT]i)?$/.exec(text) ?? [];
  return amount === undefined ? null : Number(amount) * (FACTORS[unit] ?? 1);
}

export const KUBERNETES_SPELLINGS: Spellings = {
  lifelong: ['uid'],
  names: ['metadata.name'],
  scopes: ['metadata.namespace'],
  // An empty selector matches everything, and a missing one nothing.
  meantWhenEmpty: ['podSelector', 'namespaceSelector'],
  amountOf: quantityOf,
};
