import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { Result } from '#contracts/result';
import type { ScanOutcome, Snapshot } from '#scanning/outcome';

export const AWS = 'registry.terraform.io/hashicorp/aws';

export function aFinding(overrides: Partial<Finding> = {}): Finding {
  return {
    address: 'aws_instance.web',
    type: 'aws_instance',
    provider: AWS,
    cause: 'out-of-band-change',
    confidence: 'likely',
    attributes: ['instance_type'],
    actionable: true,
    severity: 'medium',
    nextApply: 'updates',
    root: null,
    harm: null,
    pattern: null,
    summary: 'instance_type was changed outside Terraform.',
    evidence: [],
    warnings: [],
    diff: [],
    fixes: [],
    objectId: 'i-0123456789',
    ...overrides,
  };
}

export function aResult(overrides: Partial<Result> = {}): Result {
  return {
    name: 'prod/network',
    status: overrides.findings?.some((finding) => finding.actionable) ? 'drifted' : 'clean',
    reason: null,
    message: null,
    via: 'plan',
    providers: { [AWS]: '5.83.1' },
    findings: [],
    moves: [],
    failedChecks: [],
    notes: [],
    ...overrides,
  };
}

export function aWorkspace(overrides: Partial<Workspace> = {}): Workspace {
  const name = overrides.name ?? 'prod/network';
  return {
    id: name.replaceAll(/\W/g, '-'),
    name,
    source: { id: '/infra', name: 'infra', kind: 'path', folder: '/infra' },
    path: name,
    cliWorkspace: 'default',
    variant: null,
    engine: 'terraform',
    backend: { type: 'local', settings: {} },
    backendConfig: [],
    varFiles: [],
    account: null,
    team: null,
    environment: null,
    schedule: '1h',
    timezone: 'UTC',
    timeoutMs: 300_000,
    problem: null,
    ...overrides,
  };
}

export function aSnapshot(overrides: Partial<Snapshot> = {}): Snapshot {
  return {
    inputsDigest: 'inputs',
    lockFileDigest: 'lock',
    commit: null,
    engine: { name: 'terraform', version: '1.15.5' },
    state: {
      location: 's3://state/network',
      serial: 1,
      lineage: 'lineage',
      engineVersion: '1.15.5',
      resourceCount: 1,
      writtenAt: null,
      writtenBy: null,
      outsideRun: false,
    },
    providers: [{ source: AWS, version: '5.83.1', constraint: '~> 5.83', locked: true }],
    modules: [],
    inventory: [],
    lastPlanAt: '2027-01-01T00:00:00.000Z',
    lastNormalPlanAt: '2027-01-01T00:00:00.000Z',
    probeBlocker: null,
    ...overrides,
  };
}

export function anOutcome(overrides: Partial<ScanOutcome> = {}): ScanOutcome {
  const result = overrides.result ?? aResult();
  const snapshot = overrides.snapshot ?? (result.status === 'unknown' ? null : aSnapshot());
  return {
    result,
    snapshot,
    commit: snapshot?.commit ?? null,
    state: snapshot?.state ?? null,
    startedAt: new Date(),
    durationMs: 1000,
    log: '',
    retry: null,
    ...overrides,
  };
}
