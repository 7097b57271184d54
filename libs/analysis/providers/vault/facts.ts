import type { TypeFacts } from '../type-facts.ts';

export const VAULT: TypeFacts = {
  stateful: [
    'vault_mount',
    'vault_namespace',
    'vault_*_secret_backend',
    'vault_database_secrets_mount',
    'vault_kv_secret',
    'vault_kv_secret_v2',
    'vault_generic_secret',
    'vault_transit_secret_backend_key',
    'vault_pki_secret_backend_root_cert',
    'vault_pki_secret_backend_key',
    'vault_ssh_secret_backend_ca',
  ],
  traffic: ['vault_auth_backend', 'vault_*_auth_backend'],
  replaceable: [
    'vault_token',
    'vault_*_auth_backend_login',
    'vault_approle_auth_backend_role_secret_id',
    'vault_pki_secret_backend_cert',
    'vault_pki_secret_backend_sign',
  ],
  guards: [
    'vault_audit',
    'vault_identity_mfa_login_enforcement',
    'vault_*gp_policy',
    'vault_quota_*',
    'vault_password_policy',
  ],
  volatile: [
    'vault_*.lease_duration',
    'vault_*.lease_started',
    'vault_*_auth_backend_login.lease_start_time',
  ],
  elastic: [
    'vault_transit_secret_backend_key.keys*',
    'vault_transit_secret_backend_key.latest_version',
    'vault_approle_auth_backend_role_secret_id.num_uses',
    'vault_pki_secret_backend_*.renew_pending',
  ],
  unordered: [
    ...['vault_*.allowed_*', 'vault_*.bound_*', 'vault_*policies', 'vault_*_cidrs', 'vault_*cidr_list'],
    ...['vault_*key_usage', 'vault_*.usage', 'vault_*.cn_validations', 'vault_*.required_extensions'],
    ...['vault_*.audit_non_hmac_*', 'vault_*_headers', 'vault_*scopes', 'vault_*.scopes_supported'],
    ...['vault_*.jwt_supported_algs', 'vault_*.jwt_validation_pubkeys', 'vault_*.pem_keys'],
  ],
  mirrors: {
    'vault_okta_auth_backend.group.group_name': ['vault_okta_auth_backend_group'],
    'vault_okta_auth_backend.user.username': ['vault_okta_auth_backend_user'],
    'vault_identity_group.policies': ['vault_identity_group_policies'],
    'vault_identity_group.member_entity_ids': ['vault_identity_group_member_entity_ids'],
    'vault_identity_group.member_group_ids': ['vault_identity_group_member_group_ids'],
    'vault_identity_entity.policies': ['vault_identity_entity_policies'],
    'vault_identity_oidc_key.allowed_client_ids': ['vault_identity_oidc_key_allowed_client_id'],
  },
  writtenAs: {
    'vault_generic_secret.data': 'data_json',
    'vault_kv_secret.data': 'data_json',
    'vault_kv_secret_v2.data': 'data_json',
  },
};
