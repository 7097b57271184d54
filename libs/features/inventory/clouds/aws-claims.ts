// Several types, and inline blocks, can each manage the same rule, attachment or key. A claim spells such
// an object the same way whichever of them holds it.
import { blocks, field, text, texts, type CloudObject, type Values } from '../objects.ts';
import type { StateObject } from './cloud.ts';

const PROTOCOLS: Record<string, string> = { all: '-1', '1': 'icmp', '6': 'tcp', '17': 'udp', '58': 'icmpv6' };
const PRINCIPALS = ['user', 'group', 'role'] as const;

export const claim = (...parts: unknown[]): string => JSON.stringify(parts.map(text));

function ruleClaim(group: unknown, direction: unknown, rule: Values, peer: string): string {
  const given = text(rule.protocol ?? rule.ip_protocol).toLowerCase();
  const protocol = PROTOCOLS[given] ?? given;
  const ports =
    Object.values(PROTOCOLS).includes(protocol) && protocol !== '-1' ? [rule.from_port, rule.to_port] : [];
  // A group of another account is written ACCOUNT/GROUP in some places.
  return claim('rule', group, direction, protocol, ...ports, peer.replace(/^\d{12}\//, '').toLowerCase());
}

export function listedRuleClaim({ type, attributes }: CloudObject): string {
  const rule = attributes ?? {};
  const [peer = ''] = texts([
    rule.cidr_ipv4,
    rule.cidr_ipv6,
    rule.prefix_list_id,
    rule.referenced_security_group_id,
  ]);
  return ruleClaim(rule.security_group_id, type.includes('ingress') ? 'ingress' : 'egress', rule, peer);
}

function ruleClaims(group: unknown, direction: unknown, rule: Values): string[] {
  const peers = [rule.cidr_blocks, rule.ipv6_cidr_blocks, rule.prefix_list_ids, rule.security_groups];
  return [...peers, rule.source_security_group_id, rule.self === true && group]
    .flatMap(texts)
    .map((peer) => ruleClaim(group, direction, rule, peer));
}

/** A function is named by its name or by its ARN, which may end in a qualifier. */
export function functionName(nameOrArn: unknown): string {
  return text(nameOrArn)
    .replace(/^.*:function:/, '')
    .replace(/:.*/, '');
}

export function recordName(name: unknown): string {
  return text(name).toLowerCase().replace(/\.$/, '').replace('\\052', '*');
}

export function listedRecordClaim(record: CloudObject): string {
  const [zone, name, type, set] = ['zone_id', 'name', 'type', 'set_identifier'].map((one) =>
    field(record, one),
  );
  return claim('record', zone, recordName(name), type, set);
}

const groupRules = (group: Values): string[] =>
  ['ingress', 'egress'].flatMap((direction) =>
    blocks(group[direction]).flatMap((rule) => ruleClaims(group.id, direction, rule)),
  );

const attachments = (kind: string, name: unknown, policies: unknown): string[] =>
  texts(policies).map((policy) => claim('attachment', kind, name, policy));

const inlinePolicies = (kind: string, name: unknown, policies: unknown): string[] =>
  texts(policies).map((policy) => claim('policy', kind, name, policy));

const volumes = (instance: Values): string[] =>
  [instance.root_block_device, instance.ebs_block_device]
    .flatMap(blocks)
    .map(({ volume_id }) => claim('id', volume_id));

const CLAIMS: Record<string, (attributes: Values) => string[]> = {
  aws_security_group: groupRules,
  aws_default_security_group: groupRules,
  aws_security_group_rule: (rule) => ruleClaims(rule.security_group_id, rule.type, rule),
  aws_iam_role: (role) => [
    ...attachments('role', role.name, role.managed_policy_arns),
    ...inlinePolicies(
      'role',
      role.name,
      blocks(role.inline_policy).map(({ name }) => name),
    ),
  ],
  aws_iam_policy_attachment: (one) =>
    PRINCIPALS.flatMap((kind) =>
      texts(one[`${kind}s`]).flatMap((name) => attachments(kind, name, one.policy_arn)),
    ),
  aws_iam_group_membership: ({ group, users }) => texts(users).map((user) => claim('member', user, group)),
  aws_iam_user_group_membership: ({ user, groups }) =>
    texts(groups).map((group) => claim('member', user, group)),
  aws_db_instance: ({ identifier }) => [claim('database', identifier)],
  aws_sqs_queue: ({ name }) => [claim('queue', name)],
  aws_instance: volumes,
  aws_dynamodb_table: (table) => blocks(table.replica).map(({ arn }) => text(arn)),
  aws_dynamodb_table_replica: (replica) => [text(replica.arn)],
  aws_spot_instance_request: (request) => [claim('id', request.spot_instance_id), ...volumes(request)],
  aws_lambda_permission: (one) => [
    claim('permission', functionName(one.function_name), one.qualifier, one.statement_id),
  ],
  // The provider adds these to a function whose URL needs no signature.
  aws_lambda_function_url: (url) =>
    (url.authorization_type === 'NONE'
      ? ['FunctionURLAllowPublicAccess', 'FunctionURLAllowInvokeAction']
      : []
    ).map((statement) => claim('permission', functionName(url.function_name), url.qualifier, statement)),
  aws_route53_record: (one) => [
    claim('record', one.zone_id, recordName(one.fqdn), one.type, one.set_identifier),
  ],
  aws_route53_records_exclusive: (all) =>
    blocks(all.resource_record_set).map((one) =>
      claim('record', all.zone_id, recordName(one.name), one.type, one.set_identifier),
    ),
  aws_ecs_service: (one) => [claim('service', text(one.cluster).replace(/.*\//, ''), one.name)],
  aws_cloudwatch_event_target: (one) => [
    claim('target', busName(one.event_bus_name), one.rule, one.target_id),
  ],
  ...Object.fromEntries(
    PRINCIPALS.flatMap((kind): [string, (one: Values) => string[]][] => [
      [`aws_iam_${kind}_policy_attachment`, (one) => attachments(kind, one[kind], one.policy_arn)],
      [
        `aws_iam_${kind}_policy_attachments_exclusive`,
        (one) => attachments(kind, one[`${kind}_name`], one.policy_arns),
      ],
      [`aws_iam_${kind}_policy`, (one) => inlinePolicies(kind, one[kind], one.name)],
      [
        `aws_iam_${kind}_policies_exclusive`,
        (one) => inlinePolicies(kind, one[`${kind}_name`], one.policy_names),
      ],
    ]),
  ),
};

export function busName(nameOrArn: unknown): string {
  return text(nameOrArn).replace(/^arn:.*:event-bus\//, '') || 'default';
}

export function awsClaims({ type, attributes }: StateObject): string[] {
  return Object.hasOwn(CLAIMS, type) ? (CLAIMS[type]?.(attributes) ?? []) : [];
}
