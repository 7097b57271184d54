import { z } from 'zod';
import { commaSeparated, PageQuery, Timestamp } from './page.ts';

// GET /api/v1/providers                 PageQuery     -> Page<Provider>
// GET /api/v1/providers/matrix          MatrixQuery   -> Page<MatrixRow>
// GET /api/v1/providers/history         HistoryQuery  -> Page<VersionSpan>, newest first
// GET /api/v1/providers/exposures       ExposureQuery -> Page<Exposure>

export const WorkspaceRef = z.object({ id: z.string(), name: z.string() });
export type WorkspaceRef = z.infer<typeof WorkspaceRef>;

/** As people type it: `aws`, `hashicorp/aws` or the whole source address. */
export const ProviderName = z
  .string()
  .trim()
  .max(300)
  .regex(/^(\w[\w.:-]*\/){0,2}\w[\w-]*$/, 'expected a provider such as hashicorp/aws');

export const Version = z
  .string()
  .trim()
  .max(100)
  .regex(/^\d+\.\d+\.\d+(-[\dA-Za-z.-]+)?$/, 'expected a whole version such as 5.84.0');

export const Provider = z.object({
  provider: z.string().describe('Source address'),
  workspaces: z.number(),
  versions: z.array(z.object({ version: z.string(), workspaces: z.number() })).describe('Newest first'),
  newest: z.string().nullable().describe('The newest version that any constraint in the fleet admits'),
});
export type Provider = z.infer<typeof Provider>;

export const VersionKind = z.enum(['provider', 'engine', 'module']);
export type VersionKind = z.infer<typeof VersionKind>;

const VersionInUse = z.object({
  kind: VersionKind,
  name: z.string().describe("A provider's source address, the engine's name or a module's key"),
  version: z.string(),
  constraint: z.string().nullable(),
  locked: z.boolean().describe('Whether a lock file holds this version'),
  newest: z.string().nullable().describe('The newest that the constraint admits; null until looked up'),
});

export const MatrixRow = z.object({
  workspace: WorkspaceRef,
  environment: z.string().nullable(),
  versions: z.array(VersionInUse).describe('Providers and the engine'),
});
export type MatrixRow = z.infer<typeof MatrixRow>;

export const MatrixQuery = PageQuery.extend({
  search: z.string().max(200).optional().describe('Part of a workspace name'),
  provider: z.string().max(300).optional().describe('Source address'),
  version: z.string().max(100).optional(),
});
export type MatrixQuery = z.infer<typeof MatrixQuery>;

/** A time during which a workspace used one version under one constraint. */
export const VersionSpan = VersionInUse.extend({
  id: z.string(),
  commit: z.string().nullable(),
  since: Timestamp,
  until: Timestamp.nullable(),
});
export type VersionSpan = z.infer<typeof VersionSpan>;

export const HistoryQuery = PageQuery.extend({ workspaceId: z.string().max(200) });
export type HistoryQuery = z.infer<typeof HistoryQuery>;

export const ExposureKind = z.enum([
  'init-upgrade',
  'refresh-off',
  'lock-file-missing',
  'lock-file-ignored',
  'lock-file-lacks-platform',
  'unbounded-constraint',
  'production-first',
]);
export type ExposureKind = z.infer<typeof ExposureKind>;

/** One way in which a version gets into a workspace unreviewed. */
export const Exposure = z.object({
  workspace: WorkspaceRef,
  kind: ExposureKind,
  provider: z.string().nullable().describe('Null where it concerns every provider'),
  file: z.string().describe("Relative to the repository's root"),
  line: z.number().nullable().describe('Null for a file that is missing'),
  summary: z.string(),
  fix: z.string(),
});
export type Exposure = z.infer<typeof Exposure>;

export const ExposureQuery = PageQuery.extend({
  workspaceId: z.string().max(200).optional(),
  kind: commaSeparated(ExposureKind).optional(),
});
export type ExposureQuery = z.infer<typeof ExposureQuery>;
