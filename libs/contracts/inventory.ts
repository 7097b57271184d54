// GET  /inventory          InventoryQuery -> InventorySummary
// GET  /inventory/objects  ObjectQuery    -> Page<InventoryObject>: the worst first, then the newest
// POST /inventory/runs     (operator), answers 202
import { z } from 'zod';
import { ReportName } from './counted.ts';
import { Severity } from './finding.ts';
import { commaSeparated, PageQuery, SearchText, Timestamp, YesOrNo } from './page.ts';

export const ObjectOwner = z.enum(['default', 'cloudformation', 'kubernetes', 'service', 'rule']);
export type ObjectOwner = z.infer<typeof ObjectOwner>;

export const ObjectStatus = z
  .enum(['unmanaged', 'unknown', 'expected', 'managed'])
  .describe('expected: in no state, but it has an owner. unknown: a state that could hold it was not read');
export type ObjectStatus = z.infer<typeof ObjectStatus>;

const InState = z.object({ workspace: z.string(), workspaceId: z.string(), address: z.string() });

export const InventoryObject = z.object({
  type: z.string(),
  id: z.string().describe('What an import block takes as its id'),
  identity: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe('What an import block takes as its identity'),
  importBlock: z.string().nullable().describe('For an unmanaged object'),
  name: z.string(),
  arn: z.string().nullable(),
  account: z.string(),
  region: z.string().describe('"global" for a service without regions'),
  status: ObjectStatus,
  owner: ObjectOwner.nullable().describe('Why it is expected to be in no state'),
  note: z.string().nullable().describe('The reason for its owner, its severity or its being unknown'),
  managedBy: InState.nullable(),
  attachedTo: InState.nullable().describe('The managed object that it was added to'),
  actionable: z.boolean(),
  severity: Severity,
  backlog: z.boolean().describe('It was there when its type was first listed'),
  madeBy: z.string().nullable().describe("From the cloud's audit trail"),
  firstSeenAt: Timestamp.nullable().describe('Null for an object in a state whose type is not listed'),
});
export type InventoryObject = z.infer<typeof InventoryObject>;

export const ObjectCounts = z.object({
  managed: z.number(),
  unmanaged: z.number().describe('In no state, and without an owner'),
  expected: z.number().describe('In no state, but with an owner'),
  unknown: z.number(),
});
export type ObjectCounts = z.infer<typeof ObjectCounts>;

export const ListFailure = z.object({
  type: z.string().describe('"*" where nothing could be listed'),
  reason: z.string(),
  message: z.string(),
});
export type ListFailure = z.infer<typeof ListFailure>;

export const InventoryScope = ObjectCounts.extend({
  account: z.string(),
  region: z.string(),
  listedAt: Timestamp.nullable(),
  types: z.number().describe('How many were listed'),
  failed: z.array(ListFailure),
  unsupported: z.array(z.string()).describe('Types that have never had a working list here'),
});
export type InventoryScope = z.infer<typeof InventoryScope>;

export const UnreadState = z.object({
  workspace: z.string(),
  workspaceId: z.string(),
  reason: z.string(),
  message: z.string(),
});
export type UnreadState = z.infer<typeof UnreadState>;

export const InventoryQuery = z.strictObject({
  account: z.string().max(200).optional(),
  type: z.string().max(200).optional(),
  days: z.coerce.number().int().min(1).max(400).default(90).describe('How far back the history goes'),
  history: z
    .enum(['accounts', 'total'])
    .default('accounts')
    .describe('total: one row a day for all accounts, whose account is "*"'),
});
export type InventoryQuery = z.infer<typeof InventoryQuery>;

export const InventorySummary = z.object({
  enabled: z.boolean(),
  running: z.boolean().describe('A list is under way or waiting for a worker'),
  totals: ObjectCounts,
  accounts: z.array(ObjectCounts.extend({ account: z.string() })),
  accountNames: z
    .record(z.string(), z.string())
    .describe("By the cloud's id, what driftline.yaml calls an account, where that is known"),
  types: z.array(ObjectCounts.extend({ type: z.string() })),
  scopes: z.array(InventoryScope),
  unreadStates: z.array(UnreadState),
  history: z.array(ObjectCounts.extend({ day: z.iso.date(), account: z.string() })),
});
export type InventorySummary = z.infer<typeof InventorySummary>;

export const ObjectQuery = PageQuery.extend({
  status: commaSeparated(ObjectStatus).optional(),
  owner: commaSeparated(ObjectOwner).optional(),
  account: z.string().max(200).optional(),
  region: z.string().max(200).optional(),
  type: z.string().max(200).optional(),
  workspaceId: z.string().max(200).optional().describe('Managed by it, or attached to one of its objects'),
  attached: YesOrNo.optional(),
  report: ReportName.optional(),
  search: SearchText.optional().describe('An id, an ARN, a name, or whole words of a name'),
});
export type ObjectQuery = z.infer<typeof ObjectQuery>;

/** One account in a weekly report. */
export const InventoryWeek = ObjectCounts.extend({
  account: z.string(),
  name: z.string().nullable().default(null).describe('What driftline.yaml calls it'),
  hasRows: z.boolean().default(false).describe('Its unmanaged objects can be listed'),
  unmanagedBefore: z.number().nullable().describe("In last week's report, or else when the week began"),
  hadRows: z.boolean().default(false).describe("Last week's report can list those"),
  failedLists: z.number().describe('When the report was made'),
});
export type InventoryWeek = z.infer<typeof InventoryWeek>;
