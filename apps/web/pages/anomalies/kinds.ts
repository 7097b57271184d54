import type { AnomalyKind } from '#contracts/anomaly';

export const ANOMALY_KINDS: Record<AnomalyKind, { label: string }> = {
  'plan-changed-without-commit': { label: 'Plan changed, commit did not' },
  'drift-spike': { label: 'Drift spike' },
  'mass-replacement': { label: 'Mass replacement' },
  'same-drift': { label: 'Same drift in many places' },
  'write-outside-pipeline': { label: 'Write outside the pipeline' },
  'write-during-hold': { label: 'Write during a hold' },
  'serial-went-back': { label: 'Serial went back' },
  'new-lineage': { label: 'New lineage' },
  'resource-count-fell': { label: 'Resource count fell' },
  'newer-engine': { label: 'Newer engine wrote state' },
  'shared-state': { label: 'Shared state' },
  'shared-object': { label: 'Object managed twice' },
  'scan-overdue': { label: 'Scan overdue' },
  'scan-failing': { label: 'Scan keeps failing' },
  'scan-slow': { label: 'Scan slow' },
  'pin-overdue': { label: 'Pin past its review' },
};
