import { homedir } from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { findToken } from '#cloud/hcp/token';
import { httpClient } from '#cloud/http';
import { installationMethods, type InstallationMethod } from '#engine/installation-methods';
import type { Environment } from '#engine/process';
import { messageOf, UserError } from '#util/errors';
import { PLATFORM } from '#system/platform';
import type { Context } from '../prepare/engine-choice.ts';
import { environmentBeforeRole } from '../prepare/environment.ts';
import { ociVersions } from './oci-tags.ts';

const Services = z.object({ 'providers.v1': z.string() });
const MirrorIndex = z.object({ versions: z.record(z.string(), z.unknown()) });
const RegistryIndex = z.object({
  versions: z.array(
    z.object({
      version: z.string(),
      platforms: z.array(z.object({ os: z.string(), arch: z.string() })).nullish(),
    }),
  ),
});

type Fetch = (url: URL, tokenOf?: string) => Promise<{ body: unknown; url: string } | null>;

/** The versions of a provider that the account's registry or mirrors offer for this platform, oldest first. */
export async function offeredVersions(
  source: string,
  account: string | null,
  context: Context,
): Promise<string[]> {
  const environment = environmentBeforeRole(context.config, account);
  const fetch = jsonFetcher(environment, context.signal);
  try {
    const methods = installationMethods(environment) ?? (await impliedMethods(source));
    const lists = methods
      .filter((method) => serves(method, source))
      .map((method) =>
        method.kind === 'oci_mirror'
          ? ociVersions(repositoryOf(method.location, source), environment, context.signal)
          : versionsFrom(method, source, fetch),
      );
    return semver.sort(
      [...new Set((await Promise.all(lists)).flat())].filter((version) => semver.valid(version)),
    );
  } catch (error) {
    const detail = error instanceof z.ZodError ? 'its answer is no list of versions' : messageOf(error);
    throw new UserError(
      `The versions of ${source} cannot be listed (${detail}). Check the registry or mirror.`,
    );
  }
}

/** Without settings, a provider that is in the user's own plugin folder comes from there alone. */
async function impliedMethods(source: string): Promise<InstallationMethod[]> {
  const location = path.join(homedir(), '.terraform.d', 'plugins');
  const kind = (await inFolder(location, source)).length > 0 ? 'filesystem_mirror' : 'direct';
  return [{ kind, location, include: [], exclude: [] }];
}

function serves({ include, exclude }: InstallationMethod, source: string): boolean {
  const segments = source.split('/').reverse();
  const matches = (pattern: string): boolean => {
    const wanted = pattern.toLowerCase().split('/').reverse();
    const publicHost = /^registry\.(terraform\.io|opentofu\.org)\//.test(source);
    return (
      (wanted.length === 3 || publicHost) &&
      wanted.every((one, index) => one === '*' || one === segments[index])
    );
  };
  return (include.length === 0 || include.some(matches)) && !exclude.some(matches);
}

function repositoryOf(template: string, source: string): string {
  const [hostname, namespace, type] = source.split('/');
  const parts: Record<string, string | undefined> = { hostname, namespace, type };
  return template.replaceAll(/\$\{\s*(\w+)\s*\}/g, (whole, name: string) => parts[name] ?? whole);
}

async function versionsFrom(
  { kind, location }: InstallationMethod,
  source: string,
  fetch: Fetch,
): Promise<string[]> {
  if (kind === 'filesystem_mirror') return inFolder(location, source);
  if (kind === 'network_mirror') {
    const index = await fetch(new URL(`./${source}/index.json`, location));
    return index ? Object.keys(MirrorIndex.parse(index.body).versions) : [];
  }
  const [host = '', ...name] = source.split('/');
  const services = await fetch(new URL(`https://${host}/.well-known/terraform.json`));
  if (!services) return [];
  const base = new URL(Services.parse(services.body)['providers.v1'].replace(/\/?$/, '/'), services.url);
  const index = await fetch(new URL(`${name.join('/')}/versions`, base), host);
  return (index ? RegistryIndex.parse(index.body).versions : [])
    .filter(({ platforms }) => platforms?.some(({ os, arch }) => `${os}_${arch}` === PLATFORM) ?? true)
    .map(({ version }) => version);
}

/** A mirror holds packages unpacked, or as the zip files that a registry serves. */
async function inFolder(mirror: string, source: string): Promise<string[]> {
  const files = await glob([`*/${PLATFORM}/*`, `*_${PLATFORM}.zip`], { cwd: path.join(mirror, source) });
  return files.map((file) => (file.includes('/') ? file.split('/')[0] : file.split('_').at(-3)) ?? '');
}

/** Gives null where the server has no such thing. */
function jsonFetcher(environment: Environment, signal: AbortSignal): Fetch {
  return async (url, tokenOf = url.host) => {
    const token = await findToken(tokenOf, environment).catch(() => null);
    const client = await httpClient(environment);
    const headers = { authorization: token === null ? undefined : `Bearer ${token}` };
    const response = await client(url, { headers, signal, throwHttpErrors: false });
    if (response.statusCode === 404) return null;
    if (!response.ok) throw new Error(`${url.host} answered ${response.statusCode}`);
    return { body: JSON.parse(response.body) as unknown, url: response.url };
  };
}
