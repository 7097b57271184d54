import { labelledBlocks, parsePolicy, type PolicyItem } from '#formats/hcl/policy';
import { childOf, embeddedJson, textOf, type Json } from '#formats/json';
import { rule, valuesAt, type Widens } from '../../risk/access-rule.ts';
import { pathPolicy, widensPathPolicy, type PathRule } from '../../risk/path-policy.ts';
import {
  becomes,
  changes,
  gains,
  lengthens,
  loosens,
  stopsBeing,
  textsAt,
  turnsOff,
} from '../../risk/widening.ts';
import type { ProviderAccess } from '../provider-access.ts';

const HOLDERS = 'consul_acl_token consul_acl_role';
const ENTRIES = 'consul_config_entry*';

/** A source that is allowed anew, or no longer denied. */
const allowsSource: Widens = (values) => {
  const denies = (source: Json): boolean => textsAt(source, 'action').includes('deny');
  const named = (sources: Json[], denying: boolean): Json[] =>
    sources
      .filter((source) => denies(source) === denying)
      .map((source) => ({ name: valuesAt(source, 'name'), permissions: valuesAt(source, 'permissions') }));
  const { was, is } = values;
  return (
    gains({ ...values, was: named(was, false), is: named(is, false) }) ||
    gains({ ...values, was: named(is, true), is: named(was, true) })
  );
};

export const CONSUL_ACCESS: ProviderAccess = {
  rules: [
    rule('consul_acl_policy', 'rules', widensPathPolicy, 'allows more than before'),
    rule('consul_acl_policy', 'datacenters', loosens, 'holds in more datacenters'),
    rule(HOLDERS, 'policies roles templated_policies', gains, 'attaches another policy'),
    rule(HOLDERS, 'service_identities node_identities', gains, 'lets it act as another service or node'),
    rule('consul_acl_token', 'local', turnsOff, 'holds in more datacenters'),
    rule(
      'consul_acl_binding_rule',
      'selector bind_name bind_type',
      changes,
      'changes what a login is granted',
    ),
    rule('consul_acl_auth_method', 'config config_json', changes, 'changes who may log in'),
    rule('consul_acl_auth_method', 'max_token_ttl', lengthens, 'keeps tokens valid for much longer'),
    rule('consul_acl_auth_method', 'token_locality', becomes(/^global$/), 'holds in more datacenters'),
    rule('consul_namespace', 'policy_defaults role_defaults', gains, 'attaches another policy'),
    rule('consul_certificate_authority', 'connect_provider', changes, 'changes who signs for the mesh'),
    rule('consul_prepared_query', 'stored_token', gains, "answers with another token's permissions"),
    rule('consul_intention', 'action', becomes(/^allow$/), 'allows traffic that it denied'),
    rule('consul_intention', 'source_name destination_name', gains, 'applies to other services'),
    rule(ENTRIES, 'sources', allowsSource, 'allows more traffic'),
    rule(ENTRIES, 'jwt', changes, 'changes who may log in'),
    rule(ENTRIES, 'mutual_tls_mode', becomes(/^permissive$/), 'accepts traffic without TLS'),
    rule(
      ENTRIES,
      'config_json.tls.enabled mesh_destinations_only',
      stopsBeing(/^true$/),
      'turns a safeguard off',
    ),
    rule(ENTRIES, 'expose.paths expose.checks', gains, 'serves paths without TLS'),
    rule(ENTRIES, 'listeners services.consumers *_consumers', gains, 'opens more services beyond the mesh'),
  ],
  wrappers: ['config_json'],
  open(type, attribute, object) {
    const text = childOf(object, attribute);
    if (attribute === 'config_json') return embeddedJson(text) ?? undefined;
    const items = type === 'consul_acl_policy' && attribute === 'rules' ? parsePolicy(textOf(text)) : null;
    // Namespaces and partitions hold rules of their own, which this does not follow.
    const isNested = items?.some(({ keys }) => /^(?:namespace|partition)/.test(keys[0] ?? ''));
    return items && !isNested ? pathPolicy(items.flatMap(rulesOf)) : undefined;
  },
};

const LEVELS = new Map([
  ['deny', ['deny']],
  ['read', ['read']],
  ['list', ['read', 'list']],
  ['write', ['read', 'list', 'write']],
]);

function rulesOf(item: PolicyItem): PathRule[] {
  const [kind = ''] = item.keys;
  const levelOf = (value: Json): string[] => textsAt(value).flatMap((level) => LEVELS.get(level) ?? level);
  if (typeof item.value === 'string') return [{ pattern: kind, capabilities: levelOf(item.value) }];
  return labelledBlocks(item).map(([name, body]) => ({
    pattern: kind.endsWith('_prefix') ? `${kind.replace('_prefix', '')} ${name}*` : `${kind} ${name}`,
    capabilities: [
      ...levelOf(valuesAt(body, 'policy')),
      ...levelOf(valuesAt(body, 'intentions')).map((level) => `${level} intentions`),
    ],
  }));
}
