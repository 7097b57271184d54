import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { tryOr, UserError } from '#util/errors';
import { findConfigFile, listsSources, loadConfig } from './load.ts';
import type { Config } from './schema.ts';

export interface ConfigListener {
  onChange(config: Config): void;
  /** The edit is broken. The last good configuration should stay. */
  onError(error: Error): void;
}

/**
 * Reports each edit of PATH's configuration until the returned function is called. It polls by name:
 * file events are lost when an editor renames over the file, a ConfigMap swaps a link, or on NFS.
 */
export function watchConfig(target: string, listener: ConfigListener, intervalMs = 500): () => void {
  let loaded = fingerprint(target);
  let lastSeen = loaded;
  let hadFile = loaded !== NO_FILE;
  let current = tryOr(() => loadConfig(target), null);
  const timer = setInterval(() => {
    const seen = fingerprint(target);
    // A file is read only once it has stood still, so that half a write is never taken for an edit.
    const settled = seen === lastSeen;
    lastSeen = seen;
    if (!settled || seen === loaded) return;
    loaded = seen;
    try {
      const config = loadConfig(target);
      const lost =
        hadFile && (seen === NO_FILE || seen === EMPTY) ? 'is gone or empty' : lossBetween(current, config);
      if (lost)
        throw new UserError(
          `The configuration of ${target} ${lost}, so the last one stays. If that is meant, restart.`,
        );
      listener.onChange(config);
      current = config;
      hadFile = true;
    } catch (error) {
      listener.onError(error as Error);
    }
  }, intervalMs).unref();
  return () => clearInterval(timer);
}

/** A file that was cut short would have every workspace scanned with the daemon's own credentials. */
function lossBetween(before: Config | null, now: Config): string | null {
  if (!before) return null;
  const hasAccounts = (config: Config): boolean =>
    Object.keys(config.accounts).length + config.accountTemplates.length > 0;
  if (hasAccounts(before) && !hasAccounts(now)) return 'has no accounts left';
  return listsSources(now) || isDeepStrictEqual(before.sources, now.sources) ? null : 'has no sources left';
}

const NO_FILE = 'none';
const EMPTY = 'empty';

function fingerprint(target: string): string {
  try {
    const file = findConfigFile(target);
    if (file === null) return NO_FILE;
    const { ino, size, ctimeMs } = statSync(file);
    return size === 0 ? EMPTY : [file, ino, size, ctimeMs].join(' ');
  } catch (error) {
    return String(error);
  }
}
