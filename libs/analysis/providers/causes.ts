import type { AttributeCause } from '../causes/cause.ts';
import { AWS_CAUSES } from './aws/causes.ts';
import { HELM_CAUSES } from './helm/causes.ts';
import { KUBERNETES_CAUSES, markInState } from './kubernetes/causes.ts';
import { VAULT_CAUSES } from './vault/causes.ts';

/** Causes of drift that only one provider has, by the first word of its types. The first with a verdict wins. */
export const PROVIDER_CAUSES = new Map<string, Record<string, AttributeCause>>([
  ['aws', AWS_CAUSES],
  ['helm', HELM_CAUSES],
  ['kubernetes', KUBERNETES_CAUSES],
  ['vault', VAULT_CAUSES],
]);

/** The same, for a planned change that no drift explains. */
export const PROVIDER_PLAN_CAUSES = new Map<string, Record<string, AttributeCause>>([
  ['kubernetes', { markInState }],
]);
