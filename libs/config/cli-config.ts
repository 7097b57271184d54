import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { blocksOf, stringOf, type HclBlock } from '#formats/hcl-body';
import { childOf, valueAt, type Json } from '#formats/json';
import { MEGABYTE, readText } from '#system/files';
import { readHclFile } from './module-folder.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** One place that the engine installs providers from. */
export interface InstallationMethod {
  kind: 'filesystem_mirror' | 'network_mirror' | 'direct';
  /** A folder or a URL; empty for `direct`. */
  location: string;
  include: string[];
  exclude: string[];
}

/** Those of the engine's CLI configuration, or null where it names none. */
export function installationMethods(environment: Environment): InstallationMethod[] | null {
  const [installation] = blocksIn(environment, 'provider_installation');
  return (
    installation?.blocks.flatMap((block) => {
      const kind = block.type;
      if (kind !== 'filesystem_mirror' && kind !== 'network_mirror' && kind !== 'direct') return [];
      const list = (name: string): string[] => [block.attributes.get(name)?.value ?? []].flat() as string[];
      const location = stringOf(block, 'path') ?? stringOf(block, 'url') ?? '';
      return { kind, location, include: list('include'), exclude: list('exclude') };
    }) ?? null
  );
}

/** The token that the engine would send to a registry or to HCP Terraform at `host`. */
export function hostToken(environment: Environment, host: string): string | null {
  const hostOf = (name: string): string =>
    name.slice(9).replaceAll('__', '-').replaceAll('_', '.').toLowerCase();
  const variable = Object.keys(environment).find(
    (name) => name.startsWith('TF_TOKEN_') && hostOf(name) === host,
  );
  if (variable !== undefined) return environment[variable] ?? null;
  const block = blocksIn(environment, 'credentials').find(({ labels }) => labels[0] === host);
  const saved = configFiles(environment)
    .filter((file) => file.endsWith('.json'))
    .map((file) =>
      childOf(valueAt(JSON.parse(readText(file, MEGABYTE)) as Json, ['credentials', host]), 'token'),
    );
  return (block && stringOf(block, 'token')) ?? saved.find((token) => typeof token === 'string') ?? null;
}

function blocksIn(environment: Environment, type: string): HclBlock[] {
  const files = configFiles(environment).filter((file) => !file.endsWith('.json'));
  return files.flatMap((file) => blocksOf(readHclFile('.', file), type));
}

/** A named file replaces all the others, even when it is missing. */
function configFiles({ TF_CLI_CONFIG_FILE: named }: Environment): string[] {
  if (named) return existsSync(named) ? [named] : [];
  const folder = path.join(homedir(), '.terraform.d');
  const more = (existsSync(folder) ? readdirSync(folder) : []).filter((name) =>
    /\.tfrc(\.json)?$/.test(name),
  );
  const main = ['.tofurc', '.terraformrc'].map((name) => path.join(homedir(), name));
  return [...main.filter((file) => existsSync(file)), ...more.map((name) => path.join(folder, name))];
}
