import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

const PROGRAMS = ['postgresql', 'opentofu', 'bubblewrap'] as const;
export type PrivateProgram = (typeof PROGRAMS)[number];

/** Where `npm start` installs what the machine lacks. Not in root's home, which Postgres's user cannot enter. */
export function privateProgramFolder(program: PrivateProgram): string {
  const parent = process.getuid?.() === 0 ? '/var/cache' : path.join(homedir(), '.cache');
  return path.join(parent, 'driftline', 'programs', program);
}

/** Last on the PATH, so that the machine's own programs come first. */
export function addPrivateProgramsToPath(): void {
  const folders = PROGRAMS.map((program) => path.join(privateProgramFolder(program), 'bin')).filter(
    existsSync,
  );
  // An empty entry would mean the current folder, which may hold the code to scan.
  process.env.PATH = [process.env.PATH || '/usr/bin:/bin', ...folders].join(path.delimiter);
}
