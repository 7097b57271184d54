import type { TypeFacts } from '../type-facts.ts';

export const CONSUL: TypeFacts = {
  stateful: ['consul_namespace', 'consul_admin_partition'],
  traffic: [
    'consul_service',
    'consul_node',
    'consul_peering',
    'consul_prepared_query',
    'consul_config_entry*',
  ],
  replaceable: ['consul_acl_*_attachment'],
  guards: ['consul_intention'],
  elastic: ['consul_service.check.status'],
  unordered: ['consul_*.tags', 'consul_acl_*.datacenters'],
  mirrors: {
    'consul_acl_token.policies': ['consul_acl_token_policy_attachment'],
    'consul_acl_token.roles': ['consul_acl_token_role_attachment'],
    'consul_acl_role.policies': ['consul_acl_role_policy_attachment'],
  },
};
