import { snakeCase } from 'es-toolkit';
import { scalarsOf, type Json } from '#formats/json';
import { fieldAt } from '#formats/schema/schema';
import type { Context } from '../context.ts';
import { isZero } from '../diff/compare.ts';
import { isLabel } from '../diff/copies.ts';
import type { Difference } from '../diff/diff.ts';
import { effectiveType, opened } from '../diff/documents.ts';
import type { Subject } from '../subject.ts';
import { grantOf, namesIn, rulesFor } from './grants.ts';

function anyWord(words: string): RegExp {
  return new RegExp(`(?:^|_)(?:${words.trim().split(/\s+/).join('|')})s?(?:_|$)`);
}

/** Fields of which more means more access. */
const GRANTING = anyWord(`
  acl admin administrator allowed allowlist anonymous bypass capabilitie cidr collaborator grant grantee insecure
  member owner permission policies principal privilege privileged public publicly role scope sudo superuser trusted whitelist
  allow_(?:all|any|external|guest|http|remote|root) fail_open unauthenticated unsafe (?:skip|disable)_\\w*(?:auth|check|enforcement|tls|validation|verification|verify)
`);
/** Fields of which less means more access. */
const GUARDING = anyWord(`
  2fa blocklist denied deny denylist disallow disallowed enforce enforcement mfa mtls sso two_factor use_tls
  (?:require|validate|verify)_\\w*(?:auth|cert|client|signature|ssl|tls)
`);
/** Switches that protect while they are on. */
const SAFEGUARD = anyWord('audit auth encrypt encrypted encryption protection secure ssl tls verify');
const NEGATED = /^(?:skip|disable|no)_/;
/** Values that stand for everything or everyone, in any field. */
const WIDEST =
  /^(?:\*|any|0\.0\.0\.0\/0|::\/0|(?:.*[-_:])?(?:admin|superuser|unauthenticated|anonymous)s?)$/i;
const ACCESS_LEVEL = anyWord('access_level access_type auth_type authentication authorization');
const ACCESS_TYPE = anyWord(`
  access acl allowlist api_key auth authentication authorization binding collaborator credential entitlement firewall
  grant iam member membership permission policy privilege rbac role security_group service_account sso token user
`);
/** Policies and groups that are about something else. */
const OTHER_TYPE = anyWord(`
  alert alerting autoscaling backup cache escalation lifecycle maintenance notification placement redrive
  replication retention retry scaling snapshot
`);
const COSMETIC =
  /^(?:description|comment|notes?|title|(?:display_|first_|last_|full_)?name|metadata|meta|annotations|labels|tags)$/;

/**
 * Whether a drifted value that no rule knows is about access, by its own name, its type's, or its type's schema.
 * That is a reason to look, and no proof that it grants anything.
 */
export function isAboutAccess(difference: Difference, subject: Subject, context: Context): boolean {
  const { stored, actual, schema } = subject;
  if (isLabel(difference.path) || grantOf(subject, difference, stored, actual) !== undefined) return false;
  return opened(subject, difference, stored, actual).edits.some((edit) => {
    // A provider may read a document back into a read-only attribute of any name.
    const isInText = edit !== difference;
    if (!isInText && fieldAt(schema, difference.path)?.settable === false) return false;
    const names = tellingNames(namesIn(edit.path).slice(isInText && edit.path.length > 1 ? 1 : 0));
    if (names.length === 0) return false;
    const has = (words: RegExp): boolean => names.some((name) => words.test(name));
    if (isWidest(edit.after) && !isWidest(edit.before)) return true;
    if (has(SAFEGUARD) && isOff(edit.after) && !isOff(edit.before) && !has(NEGATED)) return true;
    // A name such as `disable_enforcement` has words of both kinds.
    if (has(GUARDING) && !has(NEGATED)) return !isZero(edit.before);
    if (has(GRANTING)) return !isZero(edit.after) || isLastRange(edit);
    return has(ACCESS_LEVEL) || (isAccessType(subject, context) && !onlyShrinks(edit));
  });
}

/** None for a field that only describes. An annotation under a tool's domain is a setting of that tool. */
function tellingNames(written: string[]): string[] {
  const [map, key = ''] = written.slice(-2);
  if (map === 'annotations' && key.includes('/') && !/owner/i.test(key))
    return [snakeCase(key.replace(/.*\//, ''))];
  const names = written.map((name) => snakeCase(name));
  const describes =
    COSMETIC.test(names[0] ?? '') || COSMETIC.test(names.at(-2) ?? '') || names.at(-1) === 'description';
  return describes ? [] : names;
}

function isWidest(value: Json): boolean {
  return scalarsOf(value).some((one) => WIDEST.test(String(one)));
}

function isOff(value: Json): boolean {
  return typeof value !== 'object' && /^(?:false|off|none|disabled?)$/i.test(String(value));
}

export function isNamedForAccess(field: string): boolean {
  return GRANTING.test(field) || GUARDING.test(field);
}

/** Many lists of addresses allow all of them while empty. */
function isLastRange({ before }: Difference): boolean {
  return scalarsOf(before).some((one) => /^[\d.]+\/\d+$/.test(String(one)));
}

function onlyShrinks({ entry, before, after }: Difference): boolean {
  const denies = (value: Json): boolean =>
    scalarsOf(value).some((one) => /^(?:deny|block|drop)/i.test(String(one)));
  return entry && after === null && !denies(before);
}

function isAccessType(subject: Subject, { knowledge }: Context): boolean {
  const type = effectiveType(subject);
  const isKnown =
    rulesFor(subject).some(({ types }) => !types.some((pattern) => /^[a-z]+_\*$/.test(pattern))) ||
    (['stateful', 'traffic', 'replaceable', 'local'] as const).some((list) => knowledge.is(list, type));
  const name = type.slice(type.indexOf('_'));
  if (isKnown || OTHER_TYPE.test(name)) return false;
  const settable = [...(subject.schema?.fields ?? [])].filter(([, field]) => field.settable);
  const granting = settable.filter(([field]) => GRANTING.test(field));
  return ACCESS_TYPE.test(name) || granting.length * 3 > settable.length;
}
