import { randomUUID } from 'node:crypto';
import type { BackendSettings } from '#config/workspace';

/** One kind of backend, with a place for any number of states. Written to as the engines would. */
export interface Site {
  folder?: string;
  environment?: Record<string, string>;
  backend(name: string): BackendSettings;
  putState(name: string, cliWorkspace: string, text: string): Promise<unknown>;
  /** Returns the id to release it by. Absent where locks cannot be read. */
  putLock?(name: string, record: LockRecord): Promise<string>;
  /** Everything that is stored, to show that a read wrote nothing. */
  contents(): Promise<unknown>;
  /** Settings that lead to a server that refuses, or to no store at all. */
  broken: Record<string, unknown>;
  stop(): unknown;
}

export type LockRecord = ReturnType<typeof aLockRecord>;

export function aLockRecord(overrides: Record<string, string> = {}) {
  return {
    ID: randomUUID() as string,
    Operation: 'OperationTypeApply',
    Info: '',
    Who: 'runner@ci-7',
    Version: '1.15.5',
    Created: new Date().toISOString(),
    Path: '',
    ...overrides,
  };
}

export function aState(serial = 1, lineage = 'lineage') {
  const resources = [
    { mode: 'managed', type: 'demo_instance', name: 'web', instances: [{}, {}] },
    { mode: 'data', type: 'demo_image', name: 'base', instances: [{}] },
  ];
  return JSON.stringify({ version: 4, terraform_version: '1.15.5', serial, lineage, outputs: {}, resources });
}

export function backendBlock({ type, settings }: BackendSettings) {
  const lines = Object.entries(settings).map(([name, value]) => `    ${name} = ${JSON.stringify(value)}\n`);
  return `terraform {\n  backend "${type}" {\n${lines.join('')}  }\n}\n`;
}
