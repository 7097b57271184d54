import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { discoverWorkspaces } from '#config/discover';
import { findConfigFile } from '#config/load';
import { Config } from '#config/schema';
import { starterConfig } from '#config/starter';
import { messageOf, UserError } from '#system/errors';
import { packagePath } from '#system/package-root';

export async function runInit(folder: string, { print = false }: { print?: boolean }): Promise<void> {
  const existing = findConfigFile(folder);
  if (existing !== null && !print) {
    throw new UserError(
      `${existing} already exists and was left alone. --print shows what init would write.`,
    );
  }
  const source = { path: path.resolve(folder), workspaces: [] };
  const workspaces = await discoverWorkspaces(Config.parse({}), source, source.path);
  const text = starterConfig(workspaces, pathToFileURL(packagePath('driftline.schema.json')).href);
  if (print) {
    process.stdout.write(text);
    return;
  }
  const file = path.join(folder, 'driftline.yaml');
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new UserError(
      `${file} cannot be written (${messageOf(error)}). --print writes to standard output.`,
    );
  }
  console.log(`Wrote ${file}. Workspaces found: ${workspaces.length}. Next: driftline doctor ${folder}`);
}
