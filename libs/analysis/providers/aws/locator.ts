import type { Locator } from '#contracts/finding';
import { childOf, valueAt } from '#formats/json';
import { unique } from '#util/collections';
import { indexed, type Context } from '../../context.ts';
import type { Subject } from '../../subject.ts';

/** A rule or a setting is changed by a call that names what it belongs to, and which part of that. */
const OWNERS: [type: RegExp, owner: string, part?: string][] = [
  [/security_group_\w*rule$/, 'security_group_id'],
  [/^aws_route$/, 'route_table_id', 'destination_cidr_block'],
  [/^aws_network_acl_rule$/, 'network_acl_id'],
  [/^aws_iam_role_policy_attachment$/, 'role', 'policy_arn'],
  [/^aws_iam_role_policy$/, 'role', 'name'],
  [/^aws_s3_bucket_/, 'bucket'],
  [/^aws_route53_record$/, 'zone_id', 'fqdn'],
];

function only(values: unknown[]): string | null {
  const [first, ...others] = unique(values);
  return typeof first === 'string' && others.length === 0 ? first : null;
}

/** For objects whose ARN does not say. With aliases, the plan's providers can be in several places. */
const providerPlace = indexed(({ plan }) => {
  const configs = Object.values(plan.providerConfigs).filter((one) => childOf(one, 'name') === 'aws');
  const arns = (configs.length > 1 ? [] : plan.state).map(({ managed, values: { arn } }) =>
    managed && typeof arn === 'string' ? arn.split(':') : [],
  );
  const written = configs.map((config) => valueAt(config, ['expressions', 'region', 'constant_value']));
  return {
    region: only(written) ?? only(arns.map((arn) => arn[3]).filter(Boolean)),
    account: only(arns.map((arn) => arn[4]).filter(Boolean)),
  };
});

/** What an audit trail would call an AWS object. */
export function locatorOf(subject: Subject, context: Context): Locator {
  const text = (attribute: string): string => {
    const value = childOf(subject.stored, attribute);
    return typeof value === 'string' && context.masks.value(subject, [attribute], value) === value
      ? value
      : '';
  };
  const [, owner, partAttribute] = OWNERS.find(([type]) => type.test(subject.type)) ?? [];
  const part = partAttribute && text(partAttribute);
  const [, , service = '', region = '', account = ''] = text('arn').split(':');
  const usual = (key: 'region' | 'account'): string | null => {
    const value = providerPlace(context)[key];
    return value !== null && context.masks.prose(value) === value ? value : null;
  };
  return {
    names: unique((owner ? [owner] : ['id', 'arn', 'identifier']).map(text)).filter(Boolean),
    ...(part && { part }),
    service: service || null,
    region: region || text('region') || usual('region'),
    account: account || usual('account'),
  };
}
