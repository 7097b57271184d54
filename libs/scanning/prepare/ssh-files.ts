import { readFileSync, writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { namesIn, type PrivateDisk } from '#engine/sandbox/private-disk';
import { tryOr } from '#util/errors';

const INCLUDED = '/etc/ssh/ssh_config.d';

/**
 * What `ssh` needs to fetch a module, which is no key. It refuses included settings that seem to be another
 * user's, as root's do in a sandbox, so those are copied.
 */
export function provideSshFiles(disk: PrivateDisk): { copied: string[]; mounted: string[] } {
  const mounted = ['known_hosts', 'known_hosts2', 'config'].map((name) =>
    path.join(
      tryOr(() => userInfo().homedir, homedir()),
      '.ssh',
      name,
    ),
  );
  const names = process.getuid?.() === 0 ? [] : namesIn(INCLUDED);
  if (names.length === 0) return { copied: [], mounted };
  disk.addFolder(INCLUDED);
  for (const file of names.map((name) => path.join(INCLUDED, name)))
    writeFileSync(disk.copyOf(file), settingsIn(file), { mode: 0o600 });
  return { copied: [INCLUDED], mounted };
}

/** Without what it includes in turn, which would be refused too. */
function settingsIn(file: string): string {
  return tryOr(() => readFileSync(file, 'utf8').replaceAll(/^\s*Include\b.*/gim, ''), '');
}
