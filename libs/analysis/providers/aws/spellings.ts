import { childOf, textOf, type Json } from '#formats/json';
import type { PolicyFormat, Spellings } from '../provider-spellings.ts';

/** Empty where the text is no ARN, or leaves that part out. */
export function partsOfArn(arn: Json): { service: string; region: string; account: string } {
  const [scheme, , service = '', region = '', account = ''] = textOf(arn).split(':');
  return scheme === 'arn' ? { service, region, account } : { service: '', region: '', account: '' };
}

function accountIn(arn: Json): string | null {
  return /^\d{12}$/.exec(partsOfArn(arn).account)?.[0] ?? null;
}

const IAM_POLICY: PolicyFormat = {
  key: 'Statement',
  label: 'Sid',
  condition: 'Condition',
  negated: /^Not/,
  denies: ({ Effect }) => JSON.stringify(Effect) === '["Deny"]',
  respell(field, value) {
    if (field === 'Principal' && value === '*') return { AWS: '*' };
    // IAM reads an account id back as the ARN of the account's root.
    const shorten = (one: Json): Json =>
      typeof one === 'string' ? one.replace(/^arn:[\w-]+:iam::(\d{12}):root$/, '$1') : one;
    return field === 'AWS' ? [value].flat().map(shorten) : value;
  },
};

export const AWS_SPELLINGS: Spellings = {
  copies: { tags_all: 'tags' },
  pathAttribute: 'arn',
  path: /^arn:/,
  pointer: /^arn:/,
  // The last is a Route 53 record.
  globalId: /^(?:arn:[^:]*:[^:]+:[^:]*:\d{12}:|arn:[^:]*:(?:s3|route53):|Z[\dA-Z]{8,}_)/,
  lifelong: ['unique_id'],
  names: ['alarm_name', 'replication_group_id'],
  scopes: ['availability_zone', 'set_identifier'],
  owners: [
    ...['queue_url', 'cluster_identifier', 'topic_arn', 'secret_arn', 'target_key_id', 'load_balancer_arn'],
    ...['listener_arn', 'target_group_arn', 'rest_api_id', 'log_group_name', 'route_table_id'],
    ...['resource_arn', 'file_system_id', 'user_pool_id'],
  ],
  policy: IAM_POLICY,
  accountIn,
  placeOf(values) {
    const arn = childOf(values, 'arn');
    return { account: accountIn(arn), region: partsOfArn(arn).region };
  },
};
