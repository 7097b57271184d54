import { isLabel } from '#analysis/copies';
import type { Finding } from '#contracts/finding';
import { isObject, scalarsOf, type Json } from '#formats/json';
import type { TrailCall } from '#formats/trail-event';

const REMOVES =
  /^(?:Delete|Terminate|Remove|Revoke|Deregister|Release|Detach|Disassociate|Unsubscribe|ScheduleKeyDeletion)/;
/** Words too common in attribute names to tell one call from another. */
const FILLER = new Set([
  'in',
  'day',
  'second',
  'id',
  'arn',
  'enable',
  'enabled',
  'configuration',
  'insecure',
  'managed',
  'inline',
]);
/** Calls whose names and parameters have no word in common with the attribute that they change. */
const ALSO: Record<string, RegExp> = {
  ingress: /^ModifySecurityGroupRules$|NetworkAclEntry$/,
  egress: /^ModifySecurityGroupRules$|NetworkAclEntry$/,
  policy: /^SetDefaultPolicyVersion$/,
  instance_state: /^(?:Start|Stop)Instances$/,
};
/** Where a service's name in the trail is not the one in its ARNs. */
const SERVICES: Record<string, string> = { cloudwatch: 'monitoring' };

/** Names repeat across services and accounts. */
export function concerns({ locator }: Finding, { service, account }: TrailCall): boolean {
  const own = locator?.service && (SERVICES[locator.service] ?? locator.service);
  const sameService = !own || service === own || service === 'tagging';
  return sameService && (!locator?.account || !account || locator.account === account);
}

export function mentions({ locator }: Finding, { parameters }: TrailCall): boolean {
  return scalarsOf(parameters).some((value) => locator?.names.includes(String(value)));
}

/** Whether a call on the object is of the kind that makes this change. Any other call names nobody. */
export function couldCause(finding: Finding, { event: { action }, parameters }: TrailCall): boolean {
  const nouns = finding.type.split('_').slice(1);
  if (finding.cause === 'deleted-outside' || finding.pattern === 'look-alike') {
    const removed = action
      .replace(REMOVES, '')
      .toLowerCase()
      .replace(/s?\d*(?:v\d+)?$/, '');
    const own = nouns.some((noun) => removed.endsWith(noun.replace(/s$/, '')));
    // A rule is revoked, an attachment detached, and so on, under the name of what it joined.
    const joins = /(?:rule|attachment|association|subscription|key)$/.test(finding.type);
    return REMOVES.test(action) && !/Tag(?:s|ging)/.test(action) && (own || joins);
  }
  const isTagging = /^(?:Un)?[Tt]ag|Tags|Tagging/.test(action);
  // AssociateRouteTable is not about a route, nor AttachRolePolicy about the policy's text.
  const verb = action
    .toLowerCase()
    .replace(nouns.slice(-2).join(''), '')
    .replace(finding.type.endsWith('_iam_policy') ? 'policy' : '', '');
  const said = [verb, ...keysOf(parameters, finding.locator?.names ?? [])].join(' ').toLowerCase();
  return finding.attributes.some((attribute) => {
    if (isLabel([attribute]) || isTagging) return isLabel([attribute]) && isTagging;
    const words = attribute
      .split('_')
      .map((word) => word.replace(/s$/, ''))
      .filter((word) => !FILLER.has(word));
    const found = words.filter((word) => said.includes(word));
    return (
      (Object.hasOwn(ALSO, attribute) && ALSO[attribute]?.test(action)) || found.length * 2 > words.length
    );
  });
}

/** The parameters' names, less those that only say which object is meant. */
function keysOf(value: Json, names: string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, names));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    typeof item === 'string' && names.includes(item)
      ? []
      : [key, ...(/^attribute(?:Name)?$/i.test(key) ? scalarsOf(item).map(String) : keysOf(item, names))],
  );
}
