import type { Locator } from '#contracts/finding';
import { childOf, valueAt } from '#formats/json';
import { unique } from './collections.ts';
import type { Context } from './context.ts';
import type { Subject } from './subject.ts';

/** A rule or a setting is changed by a call that names what it belongs to. */
const OWNERS: [type: RegExp, attribute: string][] = [
  [/security_group_\w*rule$/, 'security_group_id'],
  [/^aws_route$/, 'route_table_id'],
  [/^aws_network_acl_rule$/, 'network_acl_id'],
  [/^aws_iam_role_policy/, 'role'],
  [/^aws_s3_bucket_/, 'bucket'],
  [/^aws_route53_record$/, 'zone_id'],
];

/** What an audit trail would call an AWS object. Null for other clouds. */
export function locatorOf(subject: Subject, { masks, plan }: Context): Locator | null {
  if (!subject.provider.endsWith('/aws')) return null;
  const text = (attribute: string): string => {
    const value = childOf(subject.stored, attribute);
    return typeof value === 'string' && masks.value(subject, [attribute], value) === value ? value : '';
  };
  const owner = OWNERS.find(([type]) => type.test(subject.type))?.[1];
  const [, , service = '', region = '', account = ''] = text('arn').split(':');
  // With aliases, the plan's providers can be in several regions.
  const regions = Object.values(plan.providerConfigs)
    .filter((provider) => childOf(provider, 'name') === 'aws')
    .map((provider) => valueAt(provider, ['expressions', 'region', 'constant_value']));
  const [only, ...others] = unique(regions);
  return {
    names: unique((owner ? [owner] : ['id', 'arn', 'identifier']).map(text)).filter(Boolean),
    service: service || null,
    region: region || text('region') || (typeof only === 'string' && others.length === 0 ? only : null),
    account: account || null,
  };
}
