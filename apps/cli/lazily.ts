type Action = (...values: never[]) => unknown;

/** An action that loads its file only when it is called, so that no command pays for another's libraries. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...values: unknown[]) => Promise<void> {
  return async (...values) => {
    // Commander adds the command itself after the arguments and options.
    await (await load())[name](...(values.slice(0, -1) as never[]));
  };
}
