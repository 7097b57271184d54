import type { AwsCredentialIdentity } from '@smithy/types';
import { AccessError, type AccessReason } from '../access-error.ts';
import { withoutEngineVariables, type Environment } from '../environment.ts';
import { describeFault, faultOf, type Fault } from '../fault.ts';
import { reused } from '../reuse.ts';
import { findCredentials } from './credentials.ts';
import { readAwsSettings, type AwsOptions, type Connection } from './settings.ts';
import { callerAccount } from './sts.ts';

// The SDK's notice about its future releases would land amid a command's output.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const RENEW_BEFORE_MS = 2 * 60_000;

const FAULTS: Record<Fault, [AccessReason, string]> = {
  throttled: ['throttled', 'It will be tried again.'],
  expired: ['credentials-expired', 'Renew them, or give the account a role.'],
  denied: ['credentials-denied', "Check the keys, and the role's trust policy and external id."],
  unreachable: ['cloud-unreachable', 'Check the network, the proxy and the STS endpoint.'],
  invalid: ['credentials-denied', "Check the account's AWS settings."],
};

export interface AwsSession {
  credentials(): Promise<AwsCredentialIdentity>;
  accountId(): Promise<string>;
  /** For `new SomeClient(session.clientConfig('s3'))`. */
  clientConfig(service: string): Connection & { credentials: () => Promise<AwsCredentialIdentity> };
}

const open = reused(async (environment: Environment, options: AwsOptions): Promise<AwsSession> => {
  const settings = await readAwsSettings(environment, options).catch(explain);
  const find = (): Promise<AwsCredentialIdentity> => findCredentials(settings).catch(explain);
  let current = await find();
  const credentials = async (): Promise<AwsCredentialIdentity> => {
    if (current.expiration && current.expiration.getTime() < Date.now() + RENEW_BEFORE_MS)
      current = await find();
    return current;
  };
  return {
    credentials,
    accountId: reused(async () => callerAccount(settings, await credentials()).catch(explain)),
    clientConfig: (service) => ({ ...settings.connection(service), credentials }),
  };
});

/** Shared by every caller with the same settings, so that a role is assumed once and not once a scan. */
export function awsSession(environment: Environment, options: AwsOptions = {}): Promise<AwsSession> {
  return open(withoutEngineVariables(environment), options);
}

function explain(error: unknown): never {
  if (error instanceof AccessError) throw error;
  const detail = describeFault(error);
  const [reason, advice] = FAULTS[/\bexpired\b/i.test(detail) ? 'expired' : faultOf(error)];
  throw new AccessError(reason, `The AWS credentials could not be used: ${detail}. ${advice}`);
}
