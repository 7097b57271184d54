import { z } from 'zod';
import { WorkspaceScope } from './canary.ts';
import { IN_RANGE, PageQuery, Timestamp } from './page.ts';
import { ProviderName, Version } from './provider.ts';

// Changes are announced on the `providers` topic.
// GET   /api/v1/providers/holds              HoldQuery             -> Page<Hold>, newest first
// POST  /api/v1/providers/holds              NewHold (operator)    -> Hold
// PATCH /api/v1/providers/holds/:id          HoldChange (operator) -> Hold
// POST  /api/v1/providers/holds/:id/release  Closing (operator)    -> Hold

/** A stop on applies. It lasts until someone releases it, even once it is due for review. */
export const Hold = z.object({
  id: z.string(),
  provider: z.string().nullable().describe('Source address; null holds whatever the provider'),
  version: z.string().nullable().describe('Null holds every version'),
  workspaces: z.array(z.string()).describe('Names or globs; empty holds every workspace'),
  owner: z.string(),
  reason: z.string(),
  reconveneAt: Timestamp,
  overdue: z.boolean(),
  createdBy: z.string(),
  createdAt: Timestamp,
  releasedBy: z.string().nullable(),
  releasedAt: Timestamp.nullable(),
});
export type Hold = z.infer<typeof Hold>;

export const HoldQuery = PageQuery.extend({ status: z.enum(['active', 'released']).optional() });
export type HoldQuery = z.infer<typeof HoldQuery>;

export const Owner = z.string().trim().min(1).max(200);
export const Note = z.string().trim().min(1).max(2000);
export const Deadline = z.iso.datetime({ offset: true }).check(IN_RANGE);

export const NewHold = z.strictObject({
  provider: ProviderName.optional(),
  version: Version.optional(),
  workspaces: WorkspaceScope,
  owner: Owner,
  reason: Note,
  reconveneAt: Deadline,
});
export type NewHold = z.infer<typeof NewHold>;

export const HoldChange = NewHold.pick({ owner: true, reconveneAt: true }).partial();
export type HoldChange = z.infer<typeof HoldChange>;

export const Closing = z.strictObject({ note: Note });
export type Closing = z.infer<typeof Closing>;
