import path from 'node:path';

/** What the relay does with each call that a plan needs, in the words of protocols 5 and 6. It refuses the rest. */
const KINDS = {
  schema: ['GetSchema', 'GetProviderSchema'],
  identities: ['GetResourceIdentitySchemas'],
  configure: ['Configure', 'ConfigureProvider'],
  read: ['ReadResource', 'ReadDataSource', 'ImportResourceState'],
  ephemeral: ['OpenEphemeralResource', 'RenewEphemeralResource', 'CloseEphemeralResource'],
  other: [
    'GetMetadata',
    'GetFunctions',
    'CallFunction',
    'PrepareProviderConfig',
    'ValidateProviderConfig',
    'ValidateResourceTypeConfig',
    'ValidateResourceConfig',
    'ValidateDataSourceConfig',
    'ValidateDataResourceConfig',
    'ValidateEphemeralResourceConfig',
    'ValidateActionConfig',
    'UpgradeResourceState',
    'UpgradeResourceIdentity',
    'MoveResourceState',
    'PlanResourceChange',
    'PlanAction',
    'Stop',
    'StopProvider',
  ],
};
export type CallKind = keyof typeof KINDS;

export type Protocol = 5 | 6;

export function callPath(protocol: Protocol, name: string): string {
  return `/tfplugin${protocol}.Provider/${name}`;
}

export function schemaCallPath(protocol: Protocol): string {
  return callPath(protocol, protocol === 5 ? 'GetSchema' : 'GetProviderSchema');
}

export function kindOfCall(protocol: Protocol, method: string): CallKind | undefined {
  const name = path.posix.basename(method);
  if (method !== callPath(protocol, name)) return undefined;
  return (Object.keys(KINDS) as CallKind[]).find((kind) => KINDS[kind].includes(name));
}
