import { uniqBy } from 'es-toolkit';
import type { AttributeDiff, Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { childOf, scalarsOf, textOf, valueAt, type Json } from '#formats/json';
import { groupBy } from '#util/collections';
import { shellCommand } from '../../advice/shell.ts';
import type { Part } from '../../fleet/links.ts';
import type { Subject } from '../../subject.ts';
import { AWS_LISTS } from './children.ts';

/** The words of a command that takes one entry off the object `id`. */
type Removal = (id: string, entry: Json, attribute: string) => string[];

const field = (entry: Json, name: string): string => String(scalarsOf(childOf(entry, name))[0] ?? '');

const revoke: Removal = (id, rule, direction) => {
  const sources = (list: string, key: string): Json[] =>
    scalarsOf(childOf(rule, list)).map((one) => ({ [key]: one }));
  const protocol = field(rule, 'protocol');
  const lists = Object.entries({
    IpRanges: sources('cidr_blocks', 'CidrIp'),
    Ipv6Ranges: sources('ipv6_cidr_blocks', 'CidrIpv6'),
    PrefixListIds: sources('prefix_list_ids', 'PrefixListId'),
    UserIdGroupPairs: [
      ...sources('security_groups', 'GroupId'),
      ...(childOf(rule, 'self') ? [{ GroupId: id }] : []),
    ],
  });
  const permission = {
    IpProtocol: protocol,
    ...(protocol !== '-1' && { FromPort: childOf(rule, 'from_port'), ToPort: childOf(rule, 'to_port') }),
    ...Object.fromEntries(lists.filter(([, list]) => list.length > 0)),
  };
  return [
    'ec2',
    `revoke-security-group-${direction}`,
    `--group-id=${id}`,
    `--ip-permissions=${JSON.stringify([permission])}`,
  ];
};

const deleteRoute: Removal = (id, route) => {
  const names = {
    cidr_block: 'cidr-block',
    ipv6_cidr_block: 'ipv6-cidr-block',
    destination_prefix_list_id: 'prefix-list-id',
  };
  const destination = Object.entries(names).flatMap(([name, option]) =>
    field(route, name) ? `--destination-${option}=${field(route, name)}` : [],
  );
  return ['ec2', 'delete-route', `--route-table-id=${id}`, ...destination];
};

const deleteAclEntry: Removal = (id, entry, direction) => [
  ...['ec2', 'delete-network-acl-entry', `--network-acl-id=${id}`],
  ...[`--${direction}`, `--rule-number=${field(entry, 'rule_no')}`],
];

const REMOVALS: Record<string, Removal> = {
  'aws_security_group.ingress': revoke,
  'aws_security_group.egress': revoke,
  'aws_route_table.route': deleteRoute,
  'aws_network_acl.ingress': deleteAclEntry,
  'aws_network_acl.egress': deleteAclEntry,
  'aws_iam_role.managed_policy_arns': (id, arn) => [
    'iam',
    'detach-role-policy',
    `--role-name=${id}`,
    `--policy-arn=${textOf(arn)}`,
  ],
  'aws_iam_role.inline_policy': (id, policy) => [
    'iam',
    'delete-role-policy',
    `--role-name=${id}`,
    `--policy-name=${field(policy, 'name')}`,
  ],
  'aws_s3_bucket.policy': (id) => ['s3api', 'delete-bucket-policy', `--bucket=${id}`],
  'aws_sqs_queue.policy': (id) => [
    'sqs',
    'set-queue-attributes',
    `--queue-url=${id}`,
    '--attributes={"Policy":""}',
  ],
};

export function awsCommands(
  { objectId, locator }: Finding,
  { type, stored, actual }: Subject,
  left: AttributeDiff[],
): string[][] {
  const region = locator?.region ?? textOf(childOf(actual, 'arn')).split(':')[3];
  return [...groupBy(left, ({ attribute }) => attribute)].flatMap(([attribute, diffs]) => {
    const removal = REMOVALS[`${type.replace('aws_default_', 'aws_')}.${attribute}`];
    if (!removal || !objectId) return [];
    // A group shows rules that differ only in their source as one, so the sources that it had before must stay.
    const partsOf = (side: 'before' | 'after', whole: Json): Part[] =>
      diffs.flatMap((diff) => {
        const path = parsePath(diff.path);
        const entry = path.length > 2 ? valueAt(whole, path.slice(0, 2)) : (diff[side] as Json);
        return entry
          ? (AWS_LISTS[type]?.[attribute]?.split(entry, objectId) ?? { name: attribute, value: entry })
          : [];
      });
    const had = new Set(partsOf('before', stored).map(({ name }) => name));
    const added = uniqBy(partsOf('after', actual), ({ name }) => name).filter(({ name }) => !had.has(name));
    return added.map(({ value }) => [
      'aws',
      ...removal(objectId, value, attribute),
      ...(region ? [`--region=${region}`] : []),
    ]);
  });
}

/** For what the inventory finds on an IAM user or group, by its type and import id. */
export function detachCommand(type: string, id: string): string | null {
  const [, kind, child] =
    /^aws_iam_(user|group)_(policy|policy_attachment|group_membership)$/.exec(type) ?? [];
  const [, owner, name] = (child === 'policy' ? /^([^:]+):(.+)$/ : /^([^/]+)\/(.+)$/).exec(id) ?? [];
  const words = new Map([
    ['policy', [`delete-${kind}-policy`, `--policy-name=${name}`]],
    ['policy_attachment', [`detach-${kind}-policy`, `--policy-arn=${name}`]],
    ['group_membership', ['remove-user-from-group', `--group-name=${name}`]],
  ]).get(child ?? '');
  return words && owner ? shellCommand(['aws', 'iam', ...words, `--${kind}-name=${owner}`]) : null;
}
