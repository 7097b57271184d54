import { prefixOf } from './access.ts';
import { AWS_HOOKS } from './aws/hooks.ts';
import { KUBERNETES_HOOKS } from './kubernetes/hooks.ts';
import type { ProviderHooks } from './provider-hooks.ts';

/** By the first word of the provider's types. */
const HOOKS = new Map<string, ProviderHooks>([
  ['aws', AWS_HOOKS],
  ['kubernetes', KUBERNETES_HOOKS],
]);

export function hooksOf(type: string): ProviderHooks {
  return HOOKS.get(prefixOf(type)) ?? {};
}
