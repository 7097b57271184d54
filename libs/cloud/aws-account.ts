import type { Account } from '#config/sections/accounts';
import { expandVariables } from '#config/variables';
import { AccessError } from './access-error.ts';
import type { AwsSession } from './aws/session.ts';
import type { Environment } from './environment.ts';

/** What leads to the credentials that a role was assumed with. The scan gets the role's instead. */
const SOURCE_VARIABLE =
  /^AWS_(ACCESS_KEY|SECRET_|SESSION_TOKEN|SECURITY_TOKEN|(DEFAULT_)?PROFILE|ROLE_|WEB_IDENTITY_|CONTAINER_)/;

function expanded({ roleArn, externalId, accountId }: Account['aws'] = {}): NonNullable<Account['aws']> {
  return {
    roleArn: roleArn && expandVariables(roleArn),
    externalId: externalId && expandVariables(externalId),
    accountId: accountId && expandVariables(accountId).replaceAll('-', ''),
  };
}

/** The AWS account that these settings lead to, where they say. */
export function declaredAccountId(aws: Account['aws']): string | undefined {
  try {
    const { accountId, roleArn } = expanded(aws);
    return accountId ?? roleArn?.split(':')[4];
  } catch {
    // A worker has only the variables of its own accounts.
    return undefined;
  }
}

/** The account's session, under its role if it has one, once its id is known to be the expected one. */
export async function openAwsAccount(environment: Environment, aws: Account['aws']): Promise<AwsSession> {
  const { awsSession } = await import('./aws/session.ts');
  const { roleArn, externalId, accountId } = expanded(aws);
  const session = await awsSession(environment, {
    roles: roleArn ? [{ arn: roleArn, externalId }] : undefined,
  });
  const actual = accountId && (await session.accountId());
  if (actual !== accountId) {
    throw new AccessError(
      'wrong-account',
      `The credentials belong to AWS account ${actual}, not ${accountId}. Fix the account's env or aws settings.`,
    );
  }
  return session;
}

/** The environment that a scan of this account runs in. Throws an `AccessError`. */
export async function awsAccountEnvironment(
  environment: Record<string, string>,
  aws: Account['aws'],
): Promise<Record<string, string>> {
  if (!aws?.roleArn && !aws?.accountId) return environment;
  const session = await openAwsAccount(environment, aws);
  if (!aws.roleArn) return environment;
  const { accessKeyId, secretAccessKey, sessionToken = '' } = await session.credentials();
  const profile = environment.AWS_PROFILE ?? environment.AWS_DEFAULT_PROFILE;
  return {
    // The profile goes, but a region that it gave is still needed.
    ...(profile && { AWS_DEFAULT_REGION: session.clientConfig('sts').region }),
    ...Object.fromEntries(Object.entries(environment).filter(([name]) => !SOURCE_VARIABLE.test(name))),
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  };
}
