import { rule, type AccessRule } from '../../risk/access-rule.ts';
import { becomes, changes, either, gains, loses, rises, stopsBeing, turnsOn } from '../../risk/widening.ts';

const ROUTES = 'kubernetes_*_route kubernetes_virtual_service';

/** The custom resources of the Gateway API, Istio, Cilium, Kyverno, Gatekeeper, cert-manager and Argo CD. */
export const ADD_ON_RULES: AccessRule[] = [
  rule(
    'kubernetes_gateway',
    'allowed_routes.namespaces.from',
    rises('Same', 'Selector', 'All'),
    'takes routes from more namespaces',
  ),
  rule('kubernetes_gateway', 'listeners.port servers.port.number', gains, 'opens another port'),
  rule('kubernetes_gateway', 'protocol', becomes(/^HTTP$/), 'serves traffic without TLS'),
  rule(ROUTES, 'spec.hostnames spec.hosts spec.gateways parent_refs.name', gains, 'serves more hosts'),
  rule('kubernetes_reference_grant', 'spec.from spec.to', gains, 'lets more objects refer to this namespace'),
  rule('kubernetes_peer_authentication', 'mode', stopsBeing(/^STRICT$/), 'accepts traffic without TLS'),
  rule('kubernetes_destination_rule', 'tls.mode', becomes(/^DISABLE$/), 'sends traffic without TLS'),
  rule(
    'kubernetes_authorization_policy',
    'spec.rules spec.action spec.selector',
    either(changes, turnsOn),
    'changes who may call',
  ),
  rule('kubernetes_request_authentication', 'jwt_rules', gains, 'trusts another source of logins'),
  rule('kubernetes_cilium_*network_policy', 'spec.ingress spec.egress', gains, 'lets more traffic through'),
  rule(
    'kubernetes_cilium_*network_policy',
    'spec.ingress_deny spec.egress_deny',
    loses,
    'lets more traffic through',
  ),
  rule('kubernetes_*', '*failure_action', stopsBeing(/^enforce$/i), 'admits requests that fail its check'),
  rule(
    'kubernetes_*',
    'enforcement_action',
    becomes(/^(?:dryrun|warn)$/),
    'admits requests that fail its check',
  ),
  rule('kubernetes_*', 'match.excluded_namespaces rules.exclude', gains, 'checks fewer requests'),
  rule('kubernetes_certificate', 'is_ca', turnsOn, 'lets the certificate sign others'),
  rule(
    'kubernetes_app_project',
    'source_repos destinations *_whitelist roles',
    gains,
    'lets the project deploy more',
  ),
  rule('kubernetes_application', 'repo_url', gains, 'deploys from another repository'),
];
