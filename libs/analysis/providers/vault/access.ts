import { labelledBlocks, parsePolicy } from '#formats/hcl/policy';
import { childOf, embeddedJson, isObject, scalarsOf, textOf, type Json } from '#formats/json';
import { harmless, rule } from '../../risk/access-rule.ts';
import { pathPolicy, widensPathPolicy, type PathRule } from '../../risk/path-policy.ts';
import {
  becomes,
  changes,
  falls,
  gains,
  lengthens,
  loosens,
  loses,
  rises,
  turnsOff,
  turnsOn,
} from '../../risk/widening.ts';
import type { ProviderAccess } from '../provider-access.ts';

const ANY = 'vault_*';
const ROLES = 'vault_*_role';
const TRANSIT_KEY = 'vault_transit_secret_backend_key';

export const VAULT_ACCESS: ProviderAccess = {
  rules: [
    rule('vault_policy', 'policy', widensPathPolicy, 'allows more than before'),
    rule(
      'vault_*gp_policy vault_password_policy',
      'policy enforcement_level paths',
      changes,
      'changes what is enforced',
    ),
    rule(
      ANY,
      'policies token_policies allowed_policies_glob consul_policies consul_roles service_identities node_identities',
      gains,
      'attaches another policy',
    ),
    rule(
      'vault_identity_* vault_*_auth_backend_user',
      'member_*_ids groups entity_ids group_ids assignments',
      gains,
      "gives someone new a group's policies",
    ),
    rule('vault_identity_*_alias', 'canonical_id name', gains, 'ties a login to another identity'),
    rule('vault_identity_entity', 'disabled', turnsOff, 'lets a disabled identity log in'),
    rule(ROLES, 'disallowed_policies*', loses, 'lets tokens have more policies'),
    rule(ROLES, 'allowed_policies', loosens, 'lets tokens have more policies'),
    rule(
      ANY,
      '*bound_cidrs cidr_list bound_claims.* bound_attributes.*',
      loosens,
      'lets more clients log in',
    ),
    harmless(ROLES, 'bound_*_type'),
    rule(ANY, 'bound_*s bound_subject bound_issuer audience', loosens, 'lets more clients log in'),
    rule(
      'vault_*_auth_backend*',
      'userfilter userdn groupfilter groupdn groupattr user_claim groups_claim required_extensions *_namespace_selector iam_server_id_header_value',
      changes,
      'changes who may log in, or as whom',
    ),
    rule(ROLES, 'bound_service_account_namespace_selector', turnsOn, 'lets more clients log in'),
    rule(
      ANY,
      'allowed_redirect_uris redirect_uris allowed_origins',
      gains,
      'hands tokens to another address',
    ),
    rule(
      'vault_identity_oidc_client',
      'client_type',
      becomes(/^public$/),
      'lets a client log in without a secret',
    ),
    rule('vault_cert_auth_backend_role', 'allowed_*', loosens, 'lets more clients log in'),
    rule(ROLES, 'bind_secret_id', turnsOff, 'lets a client log in without a secret'),
    rule(
      ANY,
      'ttl max_ttl *token_*ttl secret_id_ttl default_ttl *_sts_ttl *_num_uses',
      lengthens,
      'keeps credentials valid for much longer',
    ),
    rule(ANY, 'token_period orphan', turnsOn, 'lets tokens live on without end'),
    rule(
      ROLES,
      'allow_* server_flag client_flag code_signing_flag email_protection_flag',
      turnsOn,
      'lets it issue more than before',
    ),
    rule(
      'vault_*_secret_backend_* vault_database_secrets_mount vault_identity_oidc_* vault_token_auth_backend_role',
      'allowed_*',
      gains,
      'lets it issue more than before',
    ),
    rule(ROLES, 'enforce_hostnames require_cn', turnsOff, 'lets it issue more than before'),
    rule(ROLES, '*key_usage default_extensions.*', gains, 'lets it issue more than before'),
    rule(ROLES, 'cn_validations exclude_cidr_list', loses, 'lets it issue more than before'),
    rule(
      ROLES,
      'permissions_boundary_arn default_critical_options.*',
      changes,
      'lifts a limit on what it issues',
    ),
    rule(ROLES, 'no_store', turnsOn, 'issues certificates that cannot be listed or revoked'),
    rule('vault_pki_secret_backend_config_acme', 'enabled', turnsOn, 'issues certificates without a login'),
    rule(
      'vault_pki_secret_backend_config_acme',
      'eab_policy',
      rises('always-required', 'new-account-required', 'not-required'),
      'issues certificates without a login',
    ),
    rule(ROLES, 'key_type', becomes(/^any$/), 'accepts weaker keys'),
    rule(ROLES, 'key_bits', falls, 'accepts weaker keys'),
    rule(
      ROLES,
      'creation_statements policy_arns role_arns iam_groups generated_role_rules kubernetes_role_name kubernetes_role_type service_account_name default_user creation_ldif',
      gains,
      'issues credentials with other privileges',
    ),
    rule('vault_gcp_secret_*', 'binding token_scopes', gains, 'issues credentials with other privileges'),
    rule(
      'vault_azure_secret_backend_role',
      'azure_roles azure_groups',
      gains,
      'issues credentials with other privileges',
    ),
    rule(
      'vault_*_secret_backend',
      'address url *_endpoint kubernetes_host',
      gains,
      'sends its credentials to another server',
    ),
    rule('vault_database_secret*', 'connection_url', gains, 'sends its credentials to another server'),
    rule('vault_plugin', 'command sha256 oci_image args', gains, 'runs other code inside Vault'),
    rule(TRANSIT_KEY, 'exportable allow_plaintext_backup', turnsOn, 'lets the key leave Vault'),
    rule(TRANSIT_KEY, 'deletion_allowed', turnsOn, 'lets the key be deleted'),
    rule(TRANSIT_KEY, 'min_decryption_version', falls, 'brings retired keys back into use'),
    rule(TRANSIT_KEY, 'auto_rotate_period', turnsOff, 'stops rotating the key'),
    rule(
      ANY,
      'insecure_tls disable_iss_validation bypass_okta_mfa ocsp_fail_open',
      turnsOn,
      'turns a check off',
    ),
    rule(ANY, 'tls_min_version', rises('tls13', 'tls12', 'tls11', 'tls10'), 'accepts an older TLS version'),
    rule('vault_*_secret_backend', 'scheme', becomes(/^http$/), 'sends its credentials without TLS'),
    rule(ANY, 'verbose_*logging', turnsOn, 'writes tokens to the log'),
    rule('vault_audit_request_header', 'hmac', turnsOff, 'writes secrets to the audit log'),
    rule('vault_kv_secret*', 'delete_version_after', turnsOn, 'deletes secrets after a time'),
    rule(
      'vault_pki_secret_backend_crl_config',
      'disable ocsp_disable',
      turnsOn,
      'stops publishing revocations',
    ),
    rule(
      ANY,
      'deny_null_bind starttls ocsp_enabled resolve_aws_unique_ids https_enabled',
      turnsOff,
      'turns a check off',
    ),
    rule(
      'vault_*_auth_backend vault_*_auth_backend_config vault_cert_auth_backend_role',
      'url oidc_discovery_url jwks_url jwt_validation_pubkeys kubernetes_host kubernetes_ca_cert pem_keys *_ca_pem organization org_name base_url tenant_id idp_* certificate',
      gains,
      'trusts another source of logins',
    ),
    rule('vault_audit', 'options.log_raw', turnsOn, 'writes secrets to the audit log'),
    rule('vault_audit', 'options.file_path', becomes(/^(?:discard|\/dev\/null)$/), 'discards the audit log'),
    rule(
      'vault_aws_auth_backend_*',
      'sts_endpoint iam_endpoint sts_role',
      gains,
      'trusts another source of logins',
    ),
    rule(ANY, 'audit_non_hmac_*', gains, 'writes secrets to the audit log'),
    rule('vault_generic_endpoint', 'data_json.*policies', gains, 'attaches another policy'),
  ],
  open(type, attribute, object) {
    const text = childOf(object, attribute);
    if (textOf(text).trimStart().startsWith('-----BEGIN ')) return textOf(text).replaceAll(/\s+/g, '');
    if (type === 'vault_generic_endpoint' && attribute === 'data_json')
      return embeddedJson(text) ?? undefined;
    if (type !== 'vault_policy' || attribute !== 'policy') return undefined;
    const blocks = parsePolicy(textOf(text))?.filter(({ keys }) => keys[0] === 'path');
    return blocks && pathPolicy(blocks.flatMap(labelledBlocks).map(([path, body]) => ruleOf(path, body)));
  },
};

/** What the older `policy = "…"` stands for. */
const LEVELS = new Map([
  ['deny', ['deny']],
  ['read', ['read', 'list']],
  ['write', ['create', 'read', 'update', 'delete', 'list']],
  ['sudo', ['create', 'read', 'update', 'delete', 'list', 'sudo']],
]);

function ruleOf(path: string, body: Json): PathRule {
  const [first = null] = [body].flat();
  const { capabilities = null, policy = null, ...limits } = isObject(first) ? first : {};
  return {
    pattern: path.replace(/^\//, ''),
    capabilities: [...scalarsOf(capabilities).map(String), ...(LEVELS.get(textOf(policy)) ?? [])],
    limits,
  };
}
