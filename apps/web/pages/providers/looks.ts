import {
  IconAlertTriangleFilled,
  IconArrowBackUp,
  IconCircleCheckFilled,
  IconCircleDashed,
  IconCircleXFilled,
  IconClockFilled,
  IconHelpHexagonFilled,
  IconPinFilled,
  IconPinnedOff,
} from '@tabler/icons-react';
import type { CanaryRunStatus, CanaryStatus } from '#contracts/canary';
import type { PinStatus } from '#contracts/pin';
import type { RecoveryStatus, ShiftStatus, Standing } from '#contracts/shift';
import { RESOLVED } from '../../ui/looks.ts';
import type { Look } from '../../ui/tag.tsx';

const GOOD = { tone: 'success', icon: IconCircleCheckFilled } as const;
const BAD = { tone: 'danger', icon: IconAlertTriangleFilled } as const;
const WAITING = { tone: 'info', icon: IconClockFilled } as const;
const DOUBTFUL = { tone: 'doubt', icon: IconHelpHexagonFilled } as const;

export const SHIFT_STATUS: Record<ShiftStatus, Look> = {
  open: { label: 'Open', ...BAD },
  resolved: RESOLVED,
  harmless: { label: 'Harmless', ...GOOD },
};

export const STANDING: Record<Standing, Look> = {
  affected: { label: 'Affected', ...BAD },
  unaffected: { label: 'Unaffected', ...GOOD },
  reverted: { label: 'Went back', tone: 'info', icon: IconArrowBackUp },
  'not-moved': { label: 'Not moved', tone: 'neutral', icon: IconCircleDashed },
};

export const RECOVERY: Record<RecoveryStatus, Look> = {
  pending: { label: 'Recovery pending', ...WAITING },
  verified: { label: 'Recovery verified', ...GOOD },
  failed: { label: 'Recovery failed', tone: 'danger', icon: IconCircleXFilled },
};

export const CANARY_STATUS: Record<CanaryStatus, Look> = {
  running: { label: 'Running', ...WAITING },
  harmful: { label: 'Harmful', ...BAD },
  harmless: { label: 'Harmless', ...GOOD },
  inconclusive: { label: 'Inconclusive', ...DOUBTFUL },
};

export const RUN_STATUS: Record<CanaryRunStatus, Look> = {
  affected: STANDING.affected,
  unaffected: STANDING.unaffected,
  failed: { label: 'Failed', ...DOUBTFUL },
  waiting: { label: 'Waiting', ...WAITING },
};

export const PIN_STATUS: Record<PinStatus, Look> = {
  needed: { label: 'Needed', tone: 'caution', icon: IconPinFilled },
  'can-go': { label: 'Can go', ...GOOD },
  removed: { label: 'Removed', tone: 'neutral', icon: IconPinnedOff },
};
