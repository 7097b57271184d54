import { z } from 'zod';

export const Timestamp = z.iso.datetime();

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(2000).optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** A filter that takes several values, as `?status=drifted,unknown`. */
export function commaSeparated<Value>(value: z.ZodType<Value, string>): z.ZodType<Value[], string> {
  return z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(value));
}

export const SearchText = z.string().max(1000);
