import type { Json } from '#formats/json';
import {
  harmless,
  rule,
  valuesAt,
  type AccessRule,
  type Values,
  type Widens,
} from '../../risk/access-rule.ts';
import {
  becomes,
  changes,
  either,
  gains,
  loosens,
  loses,
  rises,
  stopsBeing,
  textsAt,
  turnsOff,
  turnsOn,
} from '../../risk/widening.ts';
import type { ProviderAccess } from '../provider-access.ts';
import { kubernetesType } from './kinds.ts';
import { widensNetworkPolicy } from './network-policy.ts';
import { podRules } from './pod-rules.ts';
import { gainsSubject, widensRole } from './rbac.ts';
import { ADD_ON_RULES } from './add-ons.ts';

const ANY = 'kubernetes_*';
const ROLES = 'kubernetes_role kubernetes_cluster_role';
const BINDINGS = 'kubernetes_role_binding kubernetes_cluster_role_binding';
const POLICY = 'kubernetes_network_policy';
const WEBHOOKS = 'kubernetes_*_webhook_configuration kubernetes_*_admission_policy*';

export const leavesTheCluster: Widens = rises('ClusterIP', 'ExternalName', 'NodePort', 'LoadBalancer');

const losesEntry: Widens = ({ was, is }) => is.length < was.length;

/** Annotations by which load balancers, ingress controllers and clouds are told who may do what. */
export function annotationRules(types: string): AccessRule[] {
  const [nginx, balancer, alb] = ['nginx.ingress', 'service.beta', 'alb.ingress'].map(
    (one) => `${one}.kubernetes.io`,
  );
  return [
    rule(
      types,
      `${nginx}/*list-source-range ${alb}/inbound-cidrs ${balancer}/load-balancer-source-ranges haproxy.org/allow-list`,
      loosens,
      'lets in more addresses',
    ),
    rule(
      types,
      `${balancer}/*-load-balancer-internal networking.gke.io/load-balancer-type cloud.google.com/load-balancer-type`,
      turnsOff,
      'opens a load balancer to the internet',
    ),
    rule(
      types,
      `${balancer}/aws-load-balancer-scheme ${alb}/scheme`,
      becomes(/^internet-facing$/),
      'opens a load balancer to the internet',
    ),
    rule(types, `${nginx}/auth-* ${alb}/auth-type ${alb}/wafv2-acl-arn`, changes, 'changes who must log in'),
    rule(types, `${nginx}/*ssl-redirect`, either(turnsOff, becomes(/^false$/)), 'serves traffic without TLS'),
    rule(
      types,
      `${nginx}/denylist-source-range traefik.ingress.kubernetes.io/router.middlewares`,
      loses,
      'filters fewer requests',
    ),
    rule(
      types,
      `${nginx}/enable-modsecurity ${nginx}/enable-owasp-core-rules`,
      turnsOff,
      'filters fewer requests',
    ),
    rule(types, `${nginx}/cors-allow-origin`, either(loosens, becomes(/^\*$/)), 'lets more sites call it'),
    rule(types, `${nginx}/mirror-target`, gains, 'copies requests to another server'),
    rule(
      types,
      `${balancer}/aws-load-balancer-ssl-cert ${alb}/certificate-arn`,
      turnsOff,
      'serves traffic without TLS',
    ),
    rule(
      types,
      'container.apparmor.security.beta.kubernetes.io/*',
      becomes(/^unconfined$/),
      "lifts the kernel's confinement of a container",
    ),
    rule(types, `${nginx}/*-snippet`, gains, 'runs its own code in the ingress controller'),
    rule(
      types,
      'eks.amazonaws.com/role-arn iam.amazonaws.com/role iam.gke.io/gcp-service-account azure.workload.identity/client-id',
      gains,
      'gives pods another identity in the cloud',
    ),
  ];
}

export const KUBERNETES_ACCESS: ProviderAccess = {
  wrappers: ['object', 'manifest'],
  typeOf: kubernetesType,
  rules: [
    ...podRules(ANY),
    ...annotationRules(ANY),
    harmless(ANY, 'status owner_references'),
    rule(
      ANY,
      'secret_key_ref.name secret_ref.name secret.secret_name sources.secret.name',
      gains,
      'hands the pod another secret',
    ),
    // A typed resource reads this as true whenever a container has a security context at all.
    rule(
      ANY,
      '*containers.security_context.allow_privilege_escalation',
      turnsOn,
      'lets a process gain privileges',
    ),
    rule(ROLES, 'rule rules', widensRole, 'grants more permissions'),
    rule(ROLES, 'aggregation_rule', gains, 'takes in the permissions of more roles'),
    rule(
      ROLES,
      'rbac.authorization.k8s.io/aggregate-to-*',
      turnsOn,
      'adds its permissions to a built-in role',
    ),
    rule(BINDINGS, 'subject subjects', gainsSubject, 'gives the role to someone new'),
    rule(BINDINGS, 'role_ref.name', gains, 'binds another role'),
    rule(
      'kubernetes_config_map*',
      'data.map_roles data.map_users data.map_accounts',
      gainsLine,
      'changes who may use the cluster',
    ),
    rule('kubernetes_service', 'spec.type', leavesTheCluster, 'opens the service beyond the cluster'),
    rule('kubernetes_service', 'external_ips', gains, 'opens the service beyond the cluster'),
    rule('kubernetes_service', 'external_name', gains, 'sends its traffic to another host'),
    rule('kubernetes_service', 'load_balancer_source_ranges', loosens, 'lets in more addresses'),
    rule(
      'kubernetes_service',
      'spec.port spec.ports',
      opensOuterPort,
      'opens another port beyond the cluster',
    ),
    rule('kubernetes_ingress', 'spec.tls', losesEntry, 'serves traffic without TLS'),
    rule('kubernetes_ingress', 'rule rules', servesMoreHosts, 'serves more hosts'),
    rule(
      'kubernetes_ingress',
      'ingress_class_name kubernetes.io/ingress.class',
      either(stopsBeing(/internal|private/i), becomes(/external|public/i)),
      'moves it to an outward ingress controller',
    ),
    rule(POLICY, 'spec.ingress spec.egress', widensNetworkPolicy, 'lets more traffic through'),
    rule(POLICY, 'policy_types', loses, 'stops filtering one direction'),
    rule(POLICY, 'spec.pod_selector', either(turnsOn, changes), 'changes which pods it protects'),
    rule(
      'kubernetes_namespace',
      'pod-security.kubernetes.io/enforce',
      (values) =>
        rises(
          'restricted',
          'baseline',
          'privileged',
        )({ ...values, was: orPrivileged(values.was), is: orPrivileged(values.is) }),
      'admits more privileged pods',
    ),
    rule(
      'kubernetes_namespace',
      'pod-security.kubernetes.io/enforce-version',
      becomes(/^v1\.1?\d$/),
      'admits pods by an old standard',
    ),
    rule(
      'kubernetes_persistent_volume kubernetes_storage_class',
      '*reclaim_policy',
      stopsBeing(/^Retain$/),
      'lets the data go with its claim',
    ),
    rule(WEBHOOKS, 'failure_policy', becomes(/^Ignore$/), 'admits requests that were not checked'),
    rule(WEBHOOKS, 'webhook webhooks', losesEntry, 'stops checking requests'),
    rule(WEBHOOKS, 'operations resources', loses, 'checks fewer requests'),
    rule(
      WEBHOOKS,
      'namespace_selector object_selector match_conditions exclude_resource_rules',
      either(turnsOn, changes),
      'checks fewer requests',
    ),
    rule(WEBHOOKS, 'validations.expression policy_name', loses, 'changes what is enforced'),
    rule(WEBHOOKS, 'validation_actions', stopsBeing(/^Deny$/), 'admits requests that fail its check'),
    rule(
      'kubernetes_mutating_webhook_configuration',
      'operations resources',
      gains,
      'lets it read and rewrite more objects',
    ),
    rule('kubernetes_api_service', 'spec.service', gains, 'sends requests to another server'),
    rule(ANY, 'insecure_skip_*verify', turnsOn, 'turns a check off'),
    ...ADD_ON_RULES,
    rule(WEBHOOKS, 'client_config.url client_config.service', gains, 'sends requests to another server'),
  ],
};

function orPrivileged(levels: Json[]): Json[] {
  return levels.length > 0 ? levels : ['privileged'];
}

function gainsLine({ was, is }: Values): boolean {
  const linesOf = (texts: Json[]): string[] => textsAt(texts).flatMap((text) => text.split('\n'));
  return gains({ was: linesOf(was), is: linesOf(is), from: null, to: null });
}

function opensOuterPort(values: Values): boolean {
  const types = [[], ['object'], ['live_manifest_incluster']].flatMap((top) =>
    textsAt(values.to, ...top, 'spec', 'type'),
  );
  return (
    types.some((type) => type === 'LoadBalancer' || type === 'NodePort') &&
    gains({ ...values, was: valuesAt(values.was, 'port'), is: valuesAt(values.is, 'port') })
  );
}

/** A rule without a host serves them all. */
function servesMoreHosts(values: Values): boolean {
  const hostsOf = (rules: Json[]): string[] => rules.map((one) => textsAt(one, 'host').join() || '*');
  return gains({ ...values, was: hostsOf(values.was), is: hostsOf(values.is) });
}
