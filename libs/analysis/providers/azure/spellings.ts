import { childOf, textOf } from '#formats/json';
import type { Spellings } from '../provider-spellings.ts';

export const AZURE_SPELLINGS: Spellings = {
  path: /^\/subscriptions\//,
  globalId: /^\/subscriptions\//,
  caseless: /^\/subscriptions\//i,
  scopes: ['resource_group_name', 'virtual_network_name'],
  everyone: ['Internet'],
  placeOf: (values) => ({ account: /^\/subscriptions\/([^/]+)/i.exec(textOf(childOf(values, 'id')))?.[1] }),
};
