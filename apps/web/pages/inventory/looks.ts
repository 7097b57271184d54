import {
  IconAlertTriangleFilled,
  IconCircleCheckFilled,
  IconHelpHexagonFilled,
  IconInfoCircle,
} from '@tabler/icons-react';
import type { InventorySummary, ObjectOwner, ObjectStatus } from '#contracts/inventory';
import type { Look } from '../../ui/tag.tsx';

export const OBJECT_STATUS: Record<ObjectStatus, Look> = {
  unmanaged: { label: 'Unmanaged', tone: 'warning', icon: IconAlertTriangleFilled },
  unknown: { label: 'Unknown', tone: 'doubt', icon: IconHelpHexagonFilled },
  expected: { label: 'Expected', tone: 'neutral', icon: IconInfoCircle },
  managed: { label: 'Managed', tone: 'success', icon: IconCircleCheckFilled },
};

export const OWNERS: Record<ObjectOwner, { label: string }> = {
  default: { label: 'Cloud default' },
  service: { label: 'A service' },
  cloudformation: { label: 'CloudFormation' },
  kubernetes: { label: 'Kubernetes' },
  rule: { label: 'An ignore rule' },
};

/** What other pages call a cloud account, or else its id. */
export function accountName({ accountNames }: InventorySummary, id: string): string {
  return accountNames[id] ?? id;
}
