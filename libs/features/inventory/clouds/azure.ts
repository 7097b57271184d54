import { blocks, field, tagsOf, text, type CloudObject } from '../objects.ts';
import type { Cloud, Ownership, Risk, TypeRules } from './cloud.ts';

const RESOURCE_ID = /^\/subscriptions\/([\da-f-]{36})(?:\/resourcegroups\/([^/]+))?/;
const DEFAULT_GROUP = /^(networkwatcherrg$|defaultresourcegroup-|cloud-shell-storage-|default-)/;
const SERVICE_GROUP = /^(azurebackuprg_|databricks-rg-|synapseworkspace-managedrg-|me_|ma_)/;
const SYSTEM_DATABASE = /\/databases\/(master|mysql|sys|information_schema|performance_schema)$/;
/** By Virtual WAN, Virtual Network Manager and Databricks. */
const SERVICE_CHILD =
  /\/virtualnetworkpeerings\/(remotevnettohubpeering_|anm_)|\/(securityrules|routes)\/microsoft\.[^/]+_useonly_/;

/** Azure spells an id in different cases from one call to the next. */
const idOf = (object: CloudObject): string => field(object, 'id').toLowerCase();

const USUAL: TypeRules = { withAttributes: true, importId: (object) => field(object, 'id'), claim: idOf };

/** Listed under each managed parent, whose id the list takes as `setting`. */
function childOf(parent: string, setting = `${parent}_id`, more: TypeRules = {}): TypeRules {
  const type = `azurerm_${parent}`;
  return {
    under: { [type]: ({ id }) => ({ [setting]: id }) },
    parent: (object) => ({ type, attribute: 'id', value: field(object, 'id').replace(/(\/[^/]+){2}$/, '') }),
    ...more,
  };
}

const letsIn = (isOpen: boolean): Risk =>
  isOpen
    ? { severity: 'high', note: 'It lets in traffic from the whole internet.' }
    : { severity: 'medium', note: 'It lets in traffic.' };

const firewallRule = (first: string, last: string): TypeRules => ({
  grants: (rule) => letsIn(field(rule, first) === '0.0.0.0' && field(rule, last) !== '0.0.0.0'),
});

const RULES: Record<string, TypeRules> = {
  azurerm_virtual_network: {
    under: { azurerm_resource_group: ({ name }) => ({ resource_group_name: name }) },
  },
  azurerm_subnet: childOf('virtual_network', undefined, { inPlans: true }),
  azurerm_route: childOf('route_table', undefined, { inPlans: true }),
  azurerm_network_security_rule: childOf('network_security_group', undefined, {
    inPlans: true,
    grants: (rule) =>
      field(rule, 'access') === 'Allow' && field(rule, 'direction') === 'Inbound'
        ? letsIn(/^(\*|internet|.*\/0)$/i.test(field(rule, 'source_address_prefix')))
        : null,
  }),
  azurerm_virtual_network_peering: childOf('virtual_network', undefined, { grants: () => letsIn(false) }),
  azurerm_firewall_policy_rule_collection_group: childOf('firewall_policy', undefined, {
    grants: () => ({ severity: 'medium', note: 'It changes what the firewall lets through.' }),
  }),
  azurerm_mssql_database: childOf('mssql_server'),
  azurerm_mssql_elasticpool: childOf('mssql_server'),
  azurerm_mssql_job_agent: childOf('mssql_server'),
  azurerm_mysql_flexible_database: childOf('mysql_flexible_server', 'flexible_server_id'),
  azurerm_mysql_flexible_server_firewall_rule: childOf(
    'mysql_flexible_server',
    'flexible_server_id',
    firewallRule('start_ip_address', 'end_ip_address'),
  ),
  azurerm_redis_firewall_rule: childOf('redis_cache', undefined, firewallRule('start_ip', 'end_ip')),
  azurerm_private_dns_a_record: childOf('private_dns_zone'),
  azurerm_private_dns_cname_record: childOf('private_dns_zone'),
  azurerm_private_dns_zone_virtual_network_link: childOf('private_dns_zone'),
};

/** A parent's attribute that holds its children, and their word in an id. */
const INLINE = { subnet: 'subnets', security_rule: 'securityRules', route: 'routes' };

function ownerOf(object: CloudObject): Ownership | null {
  const id = idOf(object);
  const group = RESOURCE_ID.exec(id)?.[2] ?? '';
  const tags = tagsOf(object);
  if (group.startsWith('mc_') || Object.keys(tags).some((key) => /^(aks-managed-|k8s-azure-)/.test(key)))
    return { owner: 'kubernetes', note: 'A Kubernetes cluster made it.' };
  if (DEFAULT_GROUP.test(group)) return { owner: 'default', note: 'Azure made its resource group.' };
  if (SYSTEM_DATABASE.test(id)) return { owner: 'default', note: 'Every server has it.' };
  if (text(tags.creator).startsWith('created by private endpoint'))
    return { owner: 'service', note: 'A private endpoint made it.' };
  if (SERVICE_GROUP.test(group) || SERVICE_CHILD.test(id) || field(object, 'managed_by'))
    return { owner: 'service', note: 'An Azure service manages it.' };
  return null;
}

export const AZURE: Cloud = {
  ignoresCase: true,
  placeOf: ({ attributes }) => ({ account: RESOURCE_ID.exec(text(attributes.id).toLowerCase())?.[1] }),
  isWorthListing: (type) => type !== 'azurerm_storage_account_customer_managed_key',
  rules: (type) => ({ ...USUAL, ...RULES[type] }),
  listedType: (type) => type,
  claims({ type, attributes }) {
    // An association has the id of one of the two objects that it joins.
    if (type.endsWith('_association')) return [];
    const id = text(attributes.id);
    const inline = Object.entries(INLINE).flatMap(([attribute, word]) =>
      blocks(attributes[attribute]).map(({ name }) => `${id}/${word}/${text(name)}`),
    );
    const made = type === 'azurerm_private_endpoint' ? blocks(attributes.network_interface) : [];
    return [id, ...inline, ...made.map((one) => text(one.id))]
      .map((one) => one.toLowerCase())
      .filter((one) => RESOURCE_ID.test(one));
  },
  ownerOf,
};
