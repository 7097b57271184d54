import { parseKnownFiles } from '@smithy/core/config';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { AwsCredentialIdentity } from '@smithy/types';
import { readFile } from 'node:fs/promises';
import { firstSet, resolveFile, type Environment } from '../environment.ts';
import { agentsFor, CONNECT_TIMEOUT_MS, SILENCE_TIMEOUT_MS } from '../network.ts';

export interface Role {
  arn: string;
  sessionName?: string;
  externalId?: string;
  sourceIdentity?: string;
  policy?: string;
  policyArns?: string[];
  tags?: Record<string, string>;
  transitiveTagKeys?: string[];
}

/** What a backend block or an account says beyond its environment. */
export interface AwsOptions {
  region?: string;
  profile?: string;
  keys?: AwsCredentialIdentity;
  credentialsFiles?: string[];
  configFiles?: string[];
  webIdentity?: { role: Role; token?: string; tokenFile?: string };
  /** Assumed one after the other. */
  roles?: Role[];
  /** By service, in lower case. */
  endpoints?: Record<string, string | undefined>;
  stsRegion?: string;
  caBundle?: string;
  insecure?: boolean;
  fips?: boolean;
  dualStack?: boolean;
  skipInstanceRole?: boolean;
}

export type Profile = Record<string, string | undefined>;

/** Spread into an SDK client's constructor, it leaves the SDK nothing to look up in `process.env`. */
export interface Connection {
  region: string;
  endpoint: string | undefined;
  ignoreConfiguredEndpointUrls: true;
  useFipsEndpoint: boolean;
  useDualstackEndpoint: boolean;
  defaultsMode: 'standard';
  maxAttempts: number;
  requestHandler: NodeHttpHandler;
}

export interface AwsSettings {
  environment: Environment;
  options: AwsOptions;
  profiles: Record<string, Profile | undefined>;
  /** The profile that the block or the environment names. */
  profileName: string | undefined;
  files: { filepath: string; configFilepath: string };
  connection: (service: string) => Connection;
}

export async function readAwsSettings(environment: Environment, options: AwsOptions): Promise<AwsSettings> {
  const files = {
    filepath: resolveFile(environment.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials', environment),
    configFilepath: resolveFile(environment.AWS_CONFIG_FILE || '~/.aws/config', environment),
  };
  const profiles = await readProfiles(
    options.credentialsFiles ?? [files.filepath],
    options.configFiles ?? [files.configFilepath],
  );
  const profileName = options.profile ?? firstSet(environment, 'AWS_PROFILE', 'AWS_DEFAULT_PROFILE');
  const profile = profiles[profileName ?? 'default'] ?? {};
  const caBundle = options.caBundle ?? firstSet(environment, 'AWS_CA_BUNDLE') ?? profile.ca_bundle;
  const ca = caBundle && (await readFile(resolveFile(caBundle, environment), 'utf8'));
  const agents = await agentsFor(environment, { ca, insecure: options.insecure });
  const requestHandler = new NodeHttpHandler({
    httpAgent: agents.http,
    httpsAgent: agents.https,
    connectionTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: SILENCE_TIMEOUT_MS,
  });
  const region =
    options.region ?? firstSet(environment, 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? profile.region;

  const connection = (service: string): Connection => {
    const name = service.toUpperCase();
    const variables = [`AWS_ENDPOINT_URL_${name}`, `AWS_${name}_ENDPOINT`, 'AWS_ENDPOINT_URL'];
    const given = options.endpoints?.[service] ?? firstSet(environment, ...variables) ?? profile.endpoint_url;
    const endpoint = given && !given.includes('://') ? `https://${given}` : given;
    return {
      region: (service === 'sts' ? options.stsRegion : undefined) ?? region ?? 'us-east-1',
      endpoint,
      ignoreConfiguredEndpointUrls: true,
      useFipsEndpoint: !endpoint && (options.fips ?? environment.AWS_USE_FIPS_ENDPOINT === 'true'),
      useDualstackEndpoint:
        !endpoint && (options.dualStack ?? environment.AWS_USE_DUALSTACK_ENDPOINT === 'true'),
      defaultsMode: 'standard',
      maxAttempts: 3,
      requestHandler,
    };
  };
  return { environment, options, profiles, profileName, files, connection };
}

/** Later files win, and credentials files win over configuration files. */
async function readProfiles(
  credentialsFiles: string[],
  configFiles: string[],
): Promise<AwsSettings['profiles']> {
  const parsed = await Promise.all([
    ...configFiles.map((file) => parseKnownFiles({ configFilepath: file, filepath: '', ignoreCache: true })),
    ...credentialsFiles.map((file) =>
      parseKnownFiles({ configFilepath: '', filepath: file, ignoreCache: true }),
    ),
  ]);
  const profiles: AwsSettings['profiles'] = {};
  for (const [name, profile] of parsed.flatMap((file) => Object.entries(file))) {
    profiles[name] = { ...profiles[name], ...profile };
  }
  return profiles;
}
