import { childOf, textOf } from '#formats/json';
import type { Spellings } from '../provider-spellings.ts';

export const GOOGLE_SPELLINGS: Spellings = {
  copies: { effective_labels: 'labels', terraform_labels: 'labels', effective_annotations: 'annotations' },
  pathAttribute: 'self_link',
  path: /^(?:https:\/\/[\w.]*googleapis\.com\/|projects\/)/,
  globalId: /^projects\//,
  // Grants name a service account by its address, not by its id.
  aliases: { google_service_account: ['email', 'member'] },
  everyone: ['allUsers', 'allAuthenticatedUsers'],
  policy: { key: 'bindings', required: 'role' },
  placeOf: (values) => ({ account: textOf(childOf(values, 'project')) }),
};
