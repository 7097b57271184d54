import { z } from 'zod';
import type { AwsOptions, Role } from '#cloud/aws/settings';
import { resolveFile, type Environment } from '#cloud/environment';
import type { BackendTarget } from '../backend.ts';
import { block, Flag, readSettings, Text } from '../settings.ts';

const text = Text.optional();
const flag = Flag.optional();
const list = z.array(Text).optional();
const tags = z.record(z.string(), Text).optional();

const RoleBlock = block({
  role_arn: text,
  session_name: text,
  external_id: text,
  source_identity: text,
  policy: text,
  policy_arns: list,
  tags,
  transitive_tag_keys: list,
  web_identity_token: text,
  web_identity_token_file: text,
});

const Settings = z.object({
  bucket: Text,
  key: Text,
  workspace_key_prefix: Text.default('env:'),
  use_lockfile: flag,
  dynamodb_table: text,
  sse_customer_key: text,
  use_path_style: flag,
  region: text,
  profile: text,
  access_key: text,
  secret_key: text,
  token: text,
  shared_credentials_files: list,
  shared_config_files: list,
  assume_role: RoleBlock.optional(),
  assume_role_with_web_identity: RoleBlock.optional(),
  endpoints: block({ s3: text, dynamodb: text, sts: text, sso: text }).optional(),
  sts_region: text,
  custom_ca_bundle: text,
  insecure: flag,
  use_fips_endpoint: flag,
  use_dualstack_endpoint: flag,
  skip_metadata_api_check: flag,
  http_proxy: text,
  https_proxy: text,
  no_proxy: text,
  // As Terraform 1.5 spells them.
  force_path_style: flag,
  shared_credentials_file: text,
  endpoint: text,
  dynamodb_endpoint: text,
  sts_endpoint: text,
  role_arn: text,
  session_name: text,
  external_id: text,
  assume_role_policy: text,
  assume_role_policy_arns: list,
  assume_role_tags: tags,
  assume_role_transitive_tag_keys: list,
});
export type S3Settings = z.infer<typeof Settings>;

export function readS3Settings(target: BackendTarget): S3Settings {
  const settings = readSettings(target, Settings, { sse_customer_key: ['AWS_SSE_CUSTOMER_KEY'] });
  // The one setting for which empty is not the same as absent.
  return target.backend.settings.workspace_key_prefix === ''
    ? { ...settings, workspace_key_prefix: '' }
    : settings;
}

export function withBlockProxy(environment: Environment, settings: S3Settings): Environment {
  return {
    ...environment,
    HTTP_PROXY: settings.http_proxy ?? environment.HTTP_PROXY,
    HTTPS_PROXY: settings.https_proxy ?? environment.HTTPS_PROXY ?? settings.http_proxy,
    NO_PROXY: settings.no_proxy ?? environment.NO_PROXY,
  };
}

export function awsOptions(settings: S3Settings, { environment, folder }: BackendTarget): AwsOptions {
  const file = (name: string): string => resolveFile(name, environment, folder);
  const { access_key: accessKeyId, secret_key: secretAccessKey, shared_credentials_file: oneFile } = settings;
  const role = roleOf(settings.assume_role ?? flatRole(settings));
  const web = settings.assume_role_with_web_identity;
  const webRole = web && roleOf({ role_arn: environment.AWS_ROLE_ARN, ...web });
  const tokenFile = web?.web_identity_token_file ?? environment.AWS_WEB_IDENTITY_TOKEN_FILE;
  return {
    region: settings.region,
    profile: settings.profile,
    keys:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: settings.token }
        : undefined,
    credentialsFiles: (oneFile ? [oneFile] : settings.shared_credentials_files)?.map(file),
    configFiles: settings.shared_config_files?.map(file),
    webIdentity: webRole && {
      role: webRole,
      token: web.web_identity_token,
      tokenFile: tokenFile && file(tokenFile),
    },
    roles: role && [role],
    endpoints: {
      s3: settings.endpoint,
      dynamodb: settings.dynamodb_endpoint,
      sts: settings.sts_endpoint,
      ...settings.endpoints,
    },
    stsRegion: settings.sts_region,
    caBundle: settings.custom_ca_bundle && file(settings.custom_ca_bundle),
    insecure: settings.insecure,
    fips: settings.use_fips_endpoint,
    dualStack: settings.use_dualstack_endpoint,
    skipInstanceRole: settings.skip_metadata_api_check,
  };
}

function flatRole(settings: S3Settings): z.infer<typeof RoleBlock> {
  return {
    role_arn: settings.role_arn,
    session_name: settings.session_name,
    external_id: settings.external_id,
    policy: settings.assume_role_policy,
    policy_arns: settings.assume_role_policy_arns,
    tags: settings.assume_role_tags,
    transitive_tag_keys: settings.assume_role_transitive_tag_keys,
  };
}

function roleOf(role: z.infer<typeof RoleBlock>): Role | undefined {
  if (!role.role_arn) return undefined;
  return {
    arn: role.role_arn,
    sessionName: role.session_name,
    externalId: role.external_id,
    sourceIdentity: role.source_identity,
    policy: role.policy,
    policyArns: role.policy_arns,
    tags: role.tags,
    transitiveTagKeys: role.transitive_tag_keys,
  };
}
