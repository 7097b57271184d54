import { mapValues } from 'es-toolkit';

type AsText<Value> = Value extends Date | bigint ? string : Value;
export type AsJson<Row> = { [Column in keyof Row]: AsText<Row[Column]> };

/** A row as the API gives it, with its times and numeric ids as text. */
export function asJson<Row extends object>(row: Row): AsJson<Row> {
  return mapValues(row, (value: unknown) => {
    if (value instanceof Date) return value.toISOString();
    return typeof value === 'bigint' ? String(value) : value;
  }) as AsJson<Row>;
}
