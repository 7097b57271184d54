import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { writeOverride } from '#engine/private-state';
import type { Code, ModuleCode } from '#formats/hcl/code';
import type { ProviderUse } from '../outcome.ts';

const SKIP = ['skip_provider_registration = true'];

/** Azure's providers register services in the subscription as soon as they are configured, even for a plan. */
function readOnlySettings({ source, version }: ProviderUse): string[] {
  const name = path.posix.basename(source);
  if (name === 'azapi' || name === 'azurestack') return SKIP;
  if (name !== 'azurerm') return [];
  const major = Number.parseInt(version);
  if (major < 4) return SKIP;
  return [
    'resource_provider_registrations = "none"',
    'resource_providers_to_register = []',
    // Version 4 refuses both settings together, and takes this one from the environment too.
    ...(major === 4 ? ['skip_provider_registration = false'] : []),
  ];
}

function overridesOf({ key, providerBlocks, providers }: ModuleCode, uses: ProviderUse[]): string[] {
  return providerBlocks.flatMap(({ name, attributes, hasSettings }) => {
    const type = path.posix.basename(providers.find(({ localName }) => localName === name)?.source ?? name);
    const use = uses.find(({ source }) => path.posix.basename(source) === type.toLowerCase());
    // An empty block in a called module stands for its caller's, and a setting would make it one of its own.
    const settings = use && (hasSettings || key === '') ? readOnlySettings(use) : [];
    if (settings.length === 0) return [];
    const alias = attributes.get('alias')?.value;
    const lines = [...(alias ? [`alias = ${JSON.stringify(alias)}`] : []), ...settings];
    return `provider "${name}" {\n${lines.join('\n')}\n}\n`;
  });
}

/** Overrides, in a private copy, the settings with which a provider would change the cloud during a plan. */
export function stopProviderWrites(root: string, code: Code, uses: ProviderUse[]): void {
  for (const module of uniqBy([...code.modules.values()], ({ folder }) => folder)) {
    const blocks = new Set(overridesOf(module, uses));
    if (blocks.size > 0) writeOverride(path.resolve(root, module.folder), 'providers', [...blocks].join(''));
  }
}
