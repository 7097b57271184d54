import { z } from 'zod';

export const Timestamp = z.iso.datetime();

/** For a time that a caller gives. Outside these years, it would not come back from Postgres as it went in. */
export const IN_RANGE = z.refine<string>(
  (time) => !(Date.parse(time) < 0 || Date.parse(time) >= Date.UTC(10_000)),
  {
    error: 'expected a year from 1970 to 9999',
  },
);

/** Strict, because a misspelt filter would otherwise list everything. */
export const PageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(2000).optional().describe('The nextCursor of the page before'),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
  total?: number;
  totalIsMinimum?: true;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({
    items: z.array(item),
    nextCursor: z.string().nullable(),
    total: z.number().optional().describe('The length of the whole list, on its first page'),
    totalIsMinimum: z.literal(true).optional().describe('The list is too long to count to its end'),
  });
}

/** A filter that takes several values, as `?status=drifted,unknown` or by repeating its name. */
export function commaSeparated<Value>(value: z.ZodType<Value, string>): z.ZodType<Value[]> {
  return z.preprocess((given) => String(given).split(','), z.array(value));
}

export const YesOrNo = z.stringbool().meta({ type: 'boolean' });

export const SearchText = z.string().max(1000);
