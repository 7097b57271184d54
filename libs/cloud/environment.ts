import { homedir } from 'node:os';
import path from 'node:path';

/** A scan's variables. Everything here reads these, and never Driftline's own. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** The first of these variables that is set and not empty. */
export function firstSet(environment: Environment, ...names: string[]): string | undefined {
  return names.map((name) => environment[name]).find(Boolean);
}

/** A file as a setting names it: from the home folder after `~`, else from `folder`. */
export function resolveFile(file: string, environment: Environment, folder = '.'): string {
  if (!/^~[/\\]/.test(file)) return path.resolve(folder, file);
  return path.join(firstSet(environment, 'HOME', 'USERPROFILE') ?? homedir(), file.slice(2));
}

/** Without the engine's own variables, which differ between scans that can share a client. */
export function withoutEngineVariables(environment: Environment): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !/^(TF_|TG_|TMPDIR$)/.test(name)));
}
