/** Aborted by Ctrl-C, SIGTERM or a closed terminal, so that a command can end its engines and clean up. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => controller.abort());
  return controller.signal;
}
