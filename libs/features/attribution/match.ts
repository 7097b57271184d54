import { isLabel } from '#analysis/diff/copies';
import type { Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { isObject, scalarsOf, type Json } from '#formats/json';
import type { TrailCall } from '#formats/trail-event';

const REMOVES =
  /^(?:Delete|Terminate|Remove|Revoke|Deregister|Release|Detach|Disassociate|Unsubscribe|ScheduleKeyDeletion)/;
/** Their parameters describe the new object, which only uses this one, or which this one was at first. */
const CREATES = /^(?:Create|Run)(?!\w+Version)/;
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
  policy: /^(?:SetDefault|Create)PolicyVersion$/,
  instance_state: /^(?:Start|Stop)Instances$/,
};
/** Where a service's name in the trail is not the one in its ARNs. */
export const SERVICES: Record<string, string> = { cloudwatch: 'monitoring', mq: 'amazonmq' };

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
  if (!namesPart(finding, parameters)) return false;
  const nouns = finding.type.split('_').slice(1);
  if (finding.cause === 'deleted-outside' || finding.pattern === 'look-alike') {
    if (action === 'ChangeResourceRecordSets') return scalarsOf(parameters).includes('DELETE');
    const removed = action
      .replace(REMOVES, '')
      .toLowerCase()
      .replace(/s?[\d_]*(?:v\d+)?$/, '');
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
  const keys = CREATES.test(action) ? [] : keysOf(parameters, finding.locator?.names ?? []);
  const phrases = [verb, ...keys].map((phrase) => phrase.toLowerCase());
  return finding.attributes.some((attribute) => {
    if (isLabel([attribute]) || isTagging)
      return isLabel([attribute]) && isTagging && setsChangedTag(finding, action, parameters);
    // An attribute called just `enabled` has no other word to go by.
    const words = attribute
      .split('_')
      .map((word) => word.replace(/s$/, ''))
      .filter((word) => !FILLER.has(word) || attribute === 'enabled');
    const isAbout = (phrase: string): boolean =>
      words.filter((word) => phrase.includes(word)).length * 2 > words.length;
    return (Object.hasOwn(ALSO, attribute) && ALSO[attribute]?.test(action)) || phrases.some(isAbout);
  });
}

/** Route 53 takes a name in any case, with or without its last dot. */
function namesPart({ locator }: Finding, parameters: Json): boolean {
  const part = locator?.part?.toLowerCase();
  return (
    !part || scalarsOf(parameters).some((value) => String(value).toLowerCase().replace(/\.$/, '') === part)
  );
}

/** S3's calls replace all tags at once, and so remove one without naming it. */
function setsChangedTag({ diff }: Finding, action: string, parameters: Json): boolean {
  const changed = diff.flatMap(({ attribute, path }) =>
    isLabel([attribute]) ? parsePath(path).slice(1) : [],
  );
  if (changed.length === 0 || action.endsWith('Tagging')) return true;
  const named = [...keysOf(parameters, []), ...scalarsOf(parameters).map(String)];
  return changed.some((key) => named.includes(String(key)));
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
