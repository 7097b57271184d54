import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { startAzure, SUBSCRIPTION } from '#test/azure';
import { tempFolder, writeFiles } from '#test/folders';
import { fencedEnvironment, inventory } from '#test/inventory';

const NETWORK = 'app/providers/Microsoft.Network';
const CODE = `
terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "4.74.0" }
  }
}
provider "azurerm" {
  features {}
}
`;

test('the real Azure provider lists a subscription, and only reads', async () => {
  const azure = await startAzure();
  const fenced = await fencedEnvironment('http://127.0.0.1:1');
  const env = { ...fenced.env, ...azure.env };
  const rule = { properties: { priority: 100, direction: 'Inbound', access: 'Allow', protocol: 'Tcp' } };
  const subnet = { properties: { addressPrefix: '10.0.1.0/24' } };
  const https = azure.put(`${NETWORK}/networkSecurityGroups/web/securityRules/https`, rule);
  const inline = azure.put(`${NETWORK}/virtualNetworks/main/subnets/inline`, subnet);
  const managed = {
    azurerm_resource_group: azure.put('app'),
    azurerm_virtual_network: azure.put(`${NETWORK}/virtualNetworks/main`, {
      properties: {
        addressSpace: { addressPrefixes: ['10.0.0.0/16'] },
        subnets: [{ id: inline, name: 'inline', ...subnet }],
      },
    }),
    azurerm_network_security_group: azure.put(`${NETWORK}/networkSecurityGroups/web`, {
      properties: { securityRules: [{ id: https, name: 'https', ...rule }] },
    }),
    azurerm_private_dns_zone: azure.put(`${NETWORK}/privateDnsZones/internal.test`),
  };
  azure.put(`${NETWORK}/privateDnsZones/internal.test/SOA/@`, { properties: { soaRecord: {} } });
  azure.put('NetworkWatcherRG');
  azure.put('MC_app_cluster_westeurope');
  azure.put('MC_app_cluster_westeurope/providers/Microsoft.Network/publicIPAddresses/egress');

  const fleet = tempFolder({ 'app/main.tf': CODE });
  const cwd = path.join(fleet, 'app');
  const terraform = execa({
    cwd,
    env: { ...env, ARM_RESOURCE_PROVIDER_REGISTRATIONS: 'none' },
    extendEnv: false,
  });
  const adopt = async (type: string, id: string) => {
    writeFiles(cwd, { [`${type}.tf`]: `resource "${type}" "main" {}\n` });
    await terraform`terraform import ${type}.main ${id}`;
  };
  await terraform`terraform init`;
  for (const [type, id] of Object.entries(managed)) await adopt(type, id);

  const quiet = await inventory(fleet, env);
  expect(quiet).toMatchObject({
    exitCode: 0,
    actionable: [],
    failed: [],
    scopes: [{ account: SUBSCRIPTION, managed: 6, unsupported: [] }],
  });
  expect(quiet.unmanaged.map(({ owner }: any) => owner).toSorted()).toEqual([
    'default',
    'kubernetes',
    'kubernetes',
  ]);

  const group = azure.put('scratch');
  const address = azure.put(`${NETWORK}/publicIPAddresses/test`);
  const network = azure.put(`${NETWORK}/virtualNetworks/test`);
  const ssh = azure.put('APP/providers/Microsoft.Network/networkSecurityGroups/web/securityRules/ssh', {
    properties: { ...rule.properties, sourceAddressPrefix: '*' },
  });
  const peering = azure.put(`${NETWORK}/virtualNetworks/main/virtualNetworkPeerings/out`);
  const record = azure.put(`${NETWORK}/privateDnsZones/internal.test/A/db`);
  const found = await inventory(fleet, env);
  expect(found).toMatchObject({
    exitCode: 2,
    actionable: [
      { id: ssh, severity: 'high', attachedTo: { address: 'azurerm_network_security_group.main' } },
      { type: 'azurerm_public_ip', id: address, name: 'test' },
      { type: 'azurerm_resource_group', id: group, name: 'scratch' },
      { type: 'azurerm_virtual_network', id: network, attachedTo: null },
      { id: peering, severity: 'medium', attachedTo: { address: 'azurerm_virtual_network.main' } },
      { id: record, severity: 'low', attachedTo: { address: 'azurerm_private_dns_zone.main' } },
    ],
  });

  for (const id of [group, network, ssh, peering, record]) azure.remove(id);
  await adopt('azurerm_public_ip', address);
  azure.refused.set('resourcegroups', [403, 'AuthorizationFailed']);
  expect(await inventory(fleet, env)).toMatchObject({
    exitCode: 1,
    actionable: [{ id: group }],
    failed: [{ type: 'azurerm_resource_group', reason: 'access-denied' }],
  });
  azure.refused.clear();
  expect(await inventory(fleet, env)).toMatchObject({ exitCode: 0, actionable: [] });
  expect(azure.calls().filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(fenced.strays).toEqual([]);
});
