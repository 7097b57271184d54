import { z } from 'zod';
import { sumBy } from 'es-toolkit';
import type { StateHeader } from '#contracts/state';
import { tryOr } from '#util/errors';

const Identity = z.object({
  serial: z.number().int().min(0),
  lineage: z.string().regex(/^\P{Cc}{0,200}$/u),
});

const Plain = Identity.extend({
  version: z.number(),
  terraform_version: z
    .string()
    .regex(/^[\w.+-]{0,100}$/)
    .optional(),
  resources: z
    .array(z.object({ mode: z.string(), type: z.string(), instances: z.array(z.unknown()).nullish() }))
    .nullish(),
});

/** OpenTofu's encryption leaves the serial and the lineage readable. */
const Encrypted = Identity.extend({ encryption_version: z.string(), encrypted_data: z.string() });

const State = z.union([Encrypted, Plain]);

export interface StateFacts extends Pick<
  StateHeader,
  'serial' | 'lineage' | 'engineVersion' | 'resourceCount'
> {
  /** Of resources and data sources. Null when the state is encrypted. */
  types: string[] | null;
}

/** Null where the text is no state. The parser's complaint is dropped, because it quotes the text. */
export function parseStateHeader(text: string): StateFacts | null {
  const state = tryOr(() => State.parse(JSON.parse(text)), null);
  if (!state) return null;
  const { serial, lineage } = state;
  if ('encrypted_data' in state)
    return { serial, lineage, engineVersion: null, resourceCount: null, types: null };
  const managed = (state.resources ?? []).filter(({ mode }) => mode === 'managed');
  return {
    serial,
    lineage,
    engineVersion: state.terraform_version ?? null,
    resourceCount: sumBy(managed, ({ instances }) => instances?.length ?? 0),
    types: [...new Set(state.resources?.map(({ type }) => type))],
  };
}
