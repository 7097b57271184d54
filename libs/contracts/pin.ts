import { z } from 'zod';
import { CanaryStatus, WorkspaceScope } from './canary.ts';
import { Deadline, Owner } from './hold.ts';
import { commaSeparated, PageQuery, Timestamp } from './page.ts';
import { ProviderName, Version } from './provider.ts';

// Changes are announced on the `providers` topic.
// GET   /api/v1/providers/pins             PinQuery             -> Page<Pin>, newest first
// POST  /api/v1/providers/pins             NewPin (operator)    -> Pin
// PATCH /api/v1/providers/pins/:id         PinChange (operator) -> Pin
// GET   /api/v1/providers/pins/:id/patch                        -> PinPatch
// POST  /api/v1/providers/pins/:id/remove  Closing (operator)   -> Pin

export const PinStatus = z.enum(['needed', 'can-go', 'removed']);
export type PinStatus = z.infer<typeof PinStatus>;

/** The record of why workspaces stay on an old version. The pin itself is in their code. */
export const Pin = z.object({
  id: z.string(),
  provider: z.string(),
  version: z.string().describe('The version to stay on'),
  workspaces: z.array(z.string()).describe('Names or globs; empty covers all that use the provider'),
  owner: z.string(),
  link: z.string(),
  reviewAt: Timestamp,
  overdue: z.boolean(),
  status: PinStatus,
  summary: z.string().describe('Such as "5.85.0 plans clean in all 3 workspaces: the pin can go."'),
  warning: z.string().nullable().describe('Set where its own version is harmful, or was never seen'),
  retests: z
    .array(z.object({ canaryId: z.string(), version: z.string(), status: CanaryStatus }))
    .describe('Newest version first'),
  createdBy: z.string(),
  createdAt: Timestamp,
  removedAt: Timestamp.nullable(),
});
export type Pin = z.infer<typeof Pin>;

export const PinQuery = PageQuery.extend({ status: commaSeparated(PinStatus).optional() });
export type PinQuery = z.infer<typeof PinQuery>;

export const NewPin = z.strictObject({
  provider: ProviderName,
  version: Version,
  workspaces: WorkspaceScope,
  owner: Owner,
  link: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .describe("The provider's issue, or your own ticket"),
  reviewAt: Deadline,
});
export type NewPin = z.infer<typeof NewPin>;

export const PinChange = NewPin.pick({ owner: true, link: true, reviewAt: true }).partial();
export type PinChange = z.infer<typeof PinChange>;
