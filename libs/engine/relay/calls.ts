import path from 'node:path';
import { fieldAt, repeated } from './wire.ts';

/** What the relay does with each call that a plan needs, in the words of protocols 5 and 6. It refuses the rest. */
const KINDS = {
  schema: ['GetSchema', 'GetProviderSchema'],
  identities: ['GetResourceIdentitySchemas'],
  configure: ['Configure', 'ConfigureProvider'],
  read: ['ReadResource', 'ReadDataSource', 'ImportResourceState'],
  ephemeral: ['OpenEphemeralResource', 'RenewEphemeralResource', 'CloseEphemeralResource'],
  validate: [
    'PrepareProviderConfig',
    'ValidateProviderConfig',
    'ValidateResourceTypeConfig',
    'ValidateResourceConfig',
    'ValidateDataSourceConfig',
    'ValidateDataResourceConfig',
    'ValidateEphemeralResourceConfig',
    'ValidateActionConfig',
  ],
  plan: ['UpgradeResourceState', 'UpgradeResourceIdentity', 'MoveResourceState', 'PlanResourceChange'],
  other: ['GetMetadata', 'GetFunctions', 'CallFunction', 'PlanAction'],
  stop: ['Stop', 'StopProvider'],
};
export type CallKind = keyof typeof KINDS;

export type Protocol = 5 | 6;

export function callPath(protocol: Protocol, name: string): string {
  return `/tfplugin${protocol}.Provider/${name}`;
}

export function schemaCallPath(protocol: Protocol): string {
  return callPath(protocol, protocol === 5 ? 'GetSchema' : 'GetProviderSchema');
}

const KIND_BY_PATH = new Map(
  ([5, 6] as const).flatMap((protocol) =>
    Object.entries(KINDS).flatMap(([kind, names]) =>
      names.map((name) => [`${protocol} ${callPath(protocol, name)}`, kind as CallKind] as const),
    ),
  ),
);

export function kindOfCall(protocol: Protocol, method: string): CallKind | undefined {
  return KIND_BY_PATH.get(`${protocol} ${method}`);
}

const DIAGNOSTIC = { severity: 1, summary: 2, detail: 3 };
const WARNING = 2;

/** The field that holds the diagnostics, in the answer to a configure, read, validate or plan call. */
function diagnosticsField(name: string): number {
  if (name === 'PlanResourceChange') return 4;
  return /^(Configure|Validate)/.test(name) ? 1 : 2;
}

export function reportsError(method: string, answer: Buffer): boolean {
  return errorIn(answer, diagnosticsField(path.posix.basename(method))) !== null;
}

/** The first error among the diagnostics in this field of an answer. */
export function errorIn(answer: Buffer, field: number): { summary: string; detail: string } | null {
  const error = repeated(answer, field).find((one) => fieldAt(one, DIAGNOSTIC.severity)?.[0] !== WARNING);
  const text = (number: number): string => String(fieldAt(error, number) ?? '');
  return error ? { summary: text(DIAGNOSTIC.summary), detail: text(DIAGNOSTIC.detail) } : null;
}
