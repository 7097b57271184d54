import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { blocksOf, stringOf, type HclFile } from '#formats/hcl/body';
import { parseOnce, readCodeText } from '#config/module-folder';
import type { Environment } from './process.ts';

/** One place that the engine installs providers from. */
export interface InstallationMethod {
  kind: 'filesystem_mirror' | 'network_mirror' | 'oci_mirror' | 'direct';
  /** A folder, a URL or a repository's template; empty for `direct`. */
  location: string;
  include: string[];
  exclude: string[];
}

/** Those of the engine's CLI configuration, or null where it names none. */
export function installationMethods(environment: Environment): InstallationMethod[] | null {
  const [installation] = configFiles(environment).flatMap((file) => blocksOf(file, 'provider_installation'));
  return (
    installation?.blocks.flatMap((block) => {
      const kind = block.type;
      if (
        kind !== 'filesystem_mirror' &&
        kind !== 'network_mirror' &&
        kind !== 'oci_mirror' &&
        kind !== 'direct'
      )
        return [];
      const list = (name: string): string[] => [block.attributes.get(name)?.value ?? []].flat() as string[];
      const location =
        stringOf(block, 'path') ??
        stringOf(block, 'url') ??
        block.attributes.get('repository_template')?.source.slice(1, -1) ??
        '';
      return { kind, location, include: list('include'), exclude: list('exclude') };
    }) ?? null
  );
}

export interface OciLogin {
  /** A registry, or a path in one. */
  prefix: string;
  authorization: string;
}

/** OpenTofu's `oci_credentials` blocks. */
export function ociLogins(environment: Environment): OciLogin[] {
  const blocks = configFiles(environment).flatMap((file) => blocksOf(file, 'oci_credentials'));
  return blocks.flatMap((block) => {
    const [user, password, token] = ['username', 'password', 'access_token'].map((name) =>
      stringOf(block, name),
    );
    const basic = user && `Basic ${Buffer.from(`${user}:${password ?? ''}`).toString('base64')}`;
    const authorization = basic || (token && `Bearer ${token}`);
    return authorization ? { prefix: block.labels[0] ?? '', authorization } : [];
  });
}

/** A named file replaces the usual ones, even when it is missing. */
function configFiles({ TF_CLI_CONFIG_FILE: named }: Environment): HclFile[] {
  const files = named ? [named] : ['.tofurc', '.terraformrc'].map((name) => path.join(homedir(), name));
  return files
    .filter((file) => existsSync(file))
    .map((file) => parseOnce(readCodeText('.', file, undefined), file));
}
