import { childOf, embeddedJson, scalarsOf, textOf, type Json, type JsonObject } from '#formats/json';
import { statementsOf } from '../../diff/policy.ts';
import type { EntryKind } from '../../fleet/links.ts';

/** How controllers sign the rules that they add to a group. */
const SIGNED_RULE = /^(?:kubernetes\.io\/rule\/|elbv2\.k8s\.aws\/)/;
/** What AWS services attach to a role by themselves. */
const SIGNED_POLICY =
  /^(?:arn:[\w-]+:iam::aws:policy\/aws-service-role\/|AWSQuickSetupPatchPolicyBaselineAccess$)/;
const OWNER_CONDITION = /^(?:aws:SourceOwner|aws:PrincipalAccount|kms:CallerAccount)$/i;
/** Values that only report what the cloud did, such as the address that it gave out. */
const REPORTED =
  /^aws_(?:eip\.|instance\.(?:public|associate)_|acm_|vpc_peering_|network_interface\.|s3_bucket\.website_|vpc\.|vpc_endpoint\.(?:security|private)_)/;
const REMOTE_ACCESS_PORTS = [22, 3389];
const CANNED_GRANTS: Record<string, string[]> = {
  'public-read': ['AllUsers READ'],
  'public-read-write': ['AllUsers READ', 'AllUsers WRITE'],
  'authenticated-read': ['AuthenticatedUsers READ'],
  'log-delivery-write': ['LogDelivery WRITE', 'LogDelivery READ_ACP'],
};

function has(value: Json, ...wanted: (string | boolean)[]): boolean {
  return scalarsOf(value).some((scalar) => wanted.some((one) => one === scalar));
}

function ruleKind(attribute: string, rule: Json): EntryKind {
  const action = childOf(rule, 'action');
  if (action !== null) return /^deny$/i.test(textOf(action)) ? 'plain' : 'grant';
  const toEveryone = has(rule, '0.0.0.0/0', '::/0');
  const allPorts = childOf(rule, 'protocol') === '-1';
  // EC2 gives every new group this rule.
  if (attribute === 'egress' && toEveryone && allPorts) return 'default';
  const [from = 0, to = 0] = ['from_port', 'to_port'].map((name) => Number(childOf(rule, name)));
  const letsAnyoneLogIn =
    toEveryone && (allPorts || REMOTE_ACCESS_PORTS.some((port) => from <= port && port <= to));
  // Anyone can write a description, and no controller opens a shell to the world.
  return SIGNED_RULE.test(textOf(childOf(rule, 'description'))) && !letsAnyoneLogIn ? 'controller' : 'grant';
}

/** Whether a statement lets in only the object's own account, as those of AWS's default policies do. */
function isForOwner(statement: JsonObject, account: string | null): boolean {
  if (account === null || 'NotPrincipal' in statement) return false;
  const only = (value: Json): boolean => value !== null && scalarsOf(value).every((one) => one === account);
  const conditions = Object.entries(childOf(childOf(statement, 'Condition'), 'StringEquals') ?? {});
  return (
    only(childOf(statement, 'Principal')) ||
    conditions.some(([key, value]) => OWNER_CONDITION.test(key) && only(value as Json))
  );
}

function policyKind(type: string, statements: JsonObject[], account: string | null): EntryKind {
  const allowing = statements.filter(({ Effect = null }) => !has(Effect, 'Deny'));
  const others = allowing.filter((statement) => !isForOwner(statement, account));
  const byLogDelivery = ({ Sid = null, Principal = null }: JsonObject): boolean =>
    /^AWSLogDelivery/.test(String(scalarsOf(Sid))) &&
    String(scalarsOf(Principal)) === 'delivery.logs.amazonaws.com';
  if (others.length > 0) {
    const isEndpointDefault =
      type === 'aws_vpc_endpoint' && statements.length === 1 && has(statements[0]?.Action ?? null, '*');
    if (isEndpointDefault) return 'default';
    return others.every(byLogDelivery) ? 'controller' : 'grant';
  }
  const hasDefault = /^aws_(?:sns_topic|kms_\w*key|sqs_queue)$/.test(type);
  return hasDefault && statements.length === 1 && allowing.length === 1 ? 'default' : 'plain';
}

/** A bucket's owner always has full control, and a canned ACL stands for the grants that it makes. */
function grantsKind(grants: Json, canned: string): EntryKind {
  const extra = [grants].flat().flatMap((grant) => {
    const texts = scalarsOf(grant).map(String);
    const group = texts.find((text) => text.includes('/groups/'))?.replace(/.*\//, '');
    const permissions = texts.filter((text) => /^(?:READ|WRITE|FULL_CONTROL)(?:_ACP)?$/.test(text));
    return permissions.map((permission) => `${group ?? 'user'} ${permission}`);
  });
  const beyond = extra.filter((grant) => !CANNED_GRANTS[canned]?.includes(grant));
  return beyond.length === 0 || String(beyond) === 'user FULL_CONTROL' ? 'default' : 'grant';
}

/** What an entry or setting of an AWS object is, when no code declares it. Null where AWS has nothing special to say. */
export function awsEntryKind(
  { type, values, account }: { type: string; values: JsonObject; account: string | null },
  attribute: string,
  value: Json,
): EntryKind | null {
  if (REPORTED.test(`${type}.${attribute}`)) return 'reported';
  const statements = statementsOf(
    embeddedJson(attribute === 'inline_policy' ? childOf(value, 'policy') : value),
  );
  if (SIGNED_POLICY.test(textOf(childOf(value, 'name') ?? value))) return 'controller';
  if (statements) return policyKind(type, statements, account);
  switch (attribute) {
    case 'ingress':
    case 'egress':
      return ruleKind(attribute, value);
    case 'route':
    case 'propagating_vgws':
    case 'entry':
      return 'grant';
    case 'managed_policy_arns':
      return textOf(value).includes(':iam::aws:policy/AWSDenyAll') ? 'plain' : 'grant';
    case 'iam_instance_profile':
      return scalarsOf(childOf(values, 'launch_template')).length > 0 ? 'reported' : 'grant';
    case 'grant':
      return grantsKind(value, textOf(childOf(values, 'acl')));
    case 'access_control_policy':
      return grantsKind(childOf(childOf(value, 0), 'grant'), textOf(childOf(values, 'acl')));
    case 'acl':
      return 'reported';
    case 'versioning':
      return has(value, true) ? 'plain' : 'default';
    case 'server_side_encryption_configuration':
      return has(value, 'AES256') ? 'default' : 'plain';
    case 'sqs_managed_sse_enabled':
      // A key of the queue's own takes the place of this encryption.
      return childOf(values, 'kms_master_key_id') ? 'default' : null;
    case 'cluster_members':
      return textOf(value).startsWith('application-autoscaling-') ? 'controller' : 'plain';
    case 'request_payer':
      return value === 'BucketOwner' ? 'default' : 'plain';
    case 'ebs_block_device':
      // The volumes of an image or a launch template go with the instance. Kubernetes mounts its own at these names.
      if (childOf(value, 'delete_on_termination') === true) return 'reported';
      return /^\/dev\/xvd[a-z]{2}$/.test(textOf(childOf(value, 'device_name'))) ? 'controller' : 'plain';
    default:
      return null;
  }
}
