/** The workspaces on the first page of a shift or a canary. */
export const SHOWN_AT_FIRST = 5;

/** In a long list, the first page might otherwise hold none that is hit. */
export function opensOnAffected({ affected, unaffected }: { affected: number; unaffected: number }): boolean {
  return affected > 0 && affected + unaffected > SHOWN_AT_FIRST;
}
