import type { Account } from '#config/sections/accounts';
import { AccessError } from './access-error.ts';
import type { AwsSession } from './aws/session.ts';
import type { Environment } from './environment.ts';

/** What leads to the credentials that a role was assumed with. The scan gets the role's instead. */
const SOURCE_VARIABLE =
  /^AWS_(ACCESS_KEY|SECRET_|SESSION_TOKEN|SECURITY_TOKEN|(DEFAULT_)?PROFILE|ROLE_|WEB_IDENTITY_|CONTAINER_)/;

/** The account's session, under its role if it has one, once its id is known to be the expected one. */
export async function openAwsAccount(environment: Environment, aws: Account['aws']): Promise<AwsSession> {
  const { awsSession } = await import('./aws/session.ts');
  const roles = aws?.roleArn ? [{ arn: aws.roleArn, externalId: aws.externalId }] : undefined;
  const session = await awsSession(environment, { roles });
  const actual = aws?.accountId && (await session.accountId());
  if (actual !== aws?.accountId) {
    throw new AccessError(
      'wrong-account',
      `The credentials belong to AWS account ${actual}, not ${aws?.accountId}. Mend the account's env or aws settings.`,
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
