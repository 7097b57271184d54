import { expect, test } from 'vitest';
import { startAzure } from '#test/azure';
import { driftline } from '#test/cli';
import { tempFolder } from '#test/folders';
import { fencedEnvironment } from '#test/inventory';

const STATE = JSON.stringify({
  version: 4,
  terraform_version: '1.5.7',
  serial: 2,
  lineage: 'a',
  resources: [],
});
const requiring = (name: string) =>
  `terraform {\n  required_providers {\n    ${name} = { source = "hashicorp/azurerm", version = "4.74.0" }\n  }\n}\n`;
const provider = (name: string, ...lines: string[]) =>
  `provider "${name}" {\n${lines.join('\n')}\nfeatures {}\n}\n`;
const group = (label: string, from: string) =>
  `data "azurerm_resource_group" "${label}" {\n  provider = ${from}\n  name = "app"\n}\n`;

test.each([{}, { ARM_SKIP_PROVIDER_REGISTRATION: 'true' }])(
  'neither a scan nor a probe registers a service in Azure, whatever the code asks (%j)',
  async (more) => {
    const azure = await startAzure();
    azure.put('app');
    const env = { ...(await fencedEnvironment('http://127.0.0.1:1')).env, ...azure.env, ...more };
    const fleet = tempFolder({
      'app/terraform.tfstate': STATE,
      'app/main.tf': [
        requiring('azurerm'),
        provider('azurerm'),
        provider('azurerm', 'alias = "all"', 'resource_provider_registrations = "all"'),
        provider('azurerm', 'alias = "one"', 'resource_providers_to_register = ["Microsoft.Compute"]'),
        provider('azurerm', 'alias = "old"', 'skip_provider_registration = true'),
        ...['azurerm', 'azurerm.all', 'azurerm.one', 'azurerm.old'].map((from, n) => group(`g${n}`, from)),
        'module "own" { source = "./own" }\n',
      ].join(''),
      'app/own/main.tf': requiring('arm') + provider('arm') + group('g', 'arm'),
    });

    for (const via of ['plan', 'probe']) {
      const { stdout } = await driftline(['scan', fleet, '--json', '--workspace', 'app'], { env });
      expect(JSON.parse(stdout).workspaces).toMatchObject([{ status: 'clean', message: null, via }]);
    }
    expect(new Set(azure.calls().map(({ method }) => method))).toEqual(new Set(['GET']));
  },
);
