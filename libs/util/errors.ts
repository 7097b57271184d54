/** A fault the user can fix. Its message says how, and is shown without a stack trace. */
export class UserError extends Error {}

/** Something the user named does not exist. */
export class NotFoundError extends UserError {}

/** The request was right, but things have changed since the user looked. */
export class ConflictError extends UserError {}

/** Nothing is wrong with the request, but no part that could serve it is running. */
export class UnavailableError extends UserError {}

/** What was looked up by an id that the user gave. */
export function orNotFound<Row>(row: Row | null | undefined, noun: string, id: string): Row {
  if (!row) throw new NotFoundError(`No ${noun} has the id "${id}".`);
  return row;
}

/** For where a fault only means that there is no answer, as from a missing file or a text that is not JSON. */
export function tryOr<Value, Fallback>(work: () => Value, fallback: Fallback): Value | Fallback {
  try {
    return work();
  } catch {
    return fallback;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
